import { t } from '../language/text.ts';
import { submitted } from '../ui/submitted.ts';
import './preview.css';
import { CircleAlert, ExternalLink, MousePointerClick, RotateCw, Smartphone } from 'lucide-react';
import { type Ref, useRef, useState } from 'react';
import { type LocalAddress, localAddressOf } from '../../protocol/preview.ts';
import { runActions } from '../dev-server/actions.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { useIsPaneBeside } from '../thread/sides.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { reconnects, useAsync, useIsNarrow } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { addressText, typedAddress } from './address.ts';
import { openInNewTab, signInToPreview } from './open.ts';
import { quoteInComposer } from './quote.ts';
import { usePage } from './usePage.ts';

/** The page keeps its own origin and storage. It cannot navigate the app, and neither can a window that it opens. */
// not translated: an attribute's value
const SANDBOX =
  'allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads allow-pointer-lock';
/** By thread, so that the pane opens again at the page that it last showed. */
const lastShown = new Map<string, LocalAddress>();

/** One load of the frame. A new object loads it again, also at the same address. */
type Visit = LocalAddress & { id: number };
let visits = 0;
const visitTo = (address?: LocalAddress) => address && { ...address, id: ++visits };

export function Preview({ request }: { request: { url?: string } }) {
  const { threadId, pane } = useOpenThread();
  const ports = useThread((thread) => thread.ports) ?? [];
  const isElsewhere = useThread(({ machine }) => !!machine) || location.protocol !== 'http:';
  const [isNarrow, isBeside] = [useIsNarrow(), useIsPaneBeside()];
  const [isPhoneWidth, setIsPhoneWidth] = useState(false);
  const [handled, setHandled] = useState<object>();
  const [visit, setVisit] = useState<Visit>();
  const [path, setPath] = useState('/');
  const [typed, setTyped] = useState<string>();
  const frame = useRef<HTMLIFrameElement>(null);
  const address = visit && { port: visit.port, path };
  const isServed = (wanted?: LocalAddress) => ports.some(({ port }) => port === wanted?.port);

  function go(to?: LocalAddress): void {
    setVisit(visitTo(to));
    setPath(to?.path ?? '/');
    setTyped(undefined);
  }
  if (handled !== request) {
    setHandled(request);
    const last = lastShown.get(threadId);
    go(request.url ? localAddressOf(request.url) : isServed(last) ? last : undefined);
  } else if (!visit && ports[0]) go({ port: ports[0].port, path: '/' });

  // A server that starts late and a daemon that restarted both need another attempt.
  const { value: opened, error } = useAsync(
    () => visit && signInToPreview(threadId, visit.port).then((origin) => ({ origin, visit })),
    [visit, isServed(visit), useStore(reconnects)],
  );
  const origin = opened?.visit.port === visit?.port ? opened?.origin : undefined;

  function quote(what: string, text: string): void {
    // The page chooses its path, so that is quoted too.
    quoteInComposer(
      threadId,
      t('{what}, as the previewed page reports it:', { what }),
      `${address && addressText(address)}\n${text}`,
    );
    if (!isBeside) pane.set(undefined);
  }
  const page = usePage(frame, origin, {
    onPath(reported) {
      const shown = typedAddress(reported, visit?.port);
      // The previous page can still report while the next one is being opened.
      if (!shown || opened?.visit !== visit) return;
      setPath(shown.path);
      lastShown.set(threadId, shown);
    },
    onPicked: (element) => quote(t('The element that I pointed at'), element),
  });

  function goToTyped(): void {
    const to = typed === undefined ? address : typedAddress(typed, visit?.port);
    if (to) go(to);
    else toast(t("The preview shows this thread's own servers. Type a path, or an address such as localhost:3000."));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Escape ends picking wherever the focus is in the pane
    <div
      className="preview"
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || !page.isPicking) return;
        event.preventDefault();
        event.stopPropagation();
        page.pick(false);
      }}
    >
      <form className="preview-bar" onSubmit={submitted(goToTyped)}>
        <IconButton icon={RotateCw} label={t('Reload')} disabled={!visit} onClick={() => go(address)} />
        <input
          className="field grow"
          aria-label={t('Address')}
          placeholder="localhost:3000"
          list={`ports-${threadId}`}
          inputMode="url"
          autoCapitalize="off"
          spellCheck={false}
          value={typed ?? (address ? addressText(address) : '')}
          onChange={({ target }) => setTyped(target.value)}
        />
        <datalist id={`ports-${threadId}`}>
          {ports.map(({ port }) => (
            <option key={port} value={addressText({ port, path: '/' })} />
          ))}
        </datalist>
        <IconButton
          icon={MousePointerClick}
          label={t('Point at an element')}
          disabled={!origin}
          aria-pressed={page.isPicking}
          onClick={() => page.pick(!page.isPicking)}
        />
        {!isNarrow && (
          <IconButton
            icon={Smartphone}
            label={t('Phone width')}
            aria-pressed={isPhoneWidth}
            onClick={() => setIsPhoneWidth(!isPhoneWidth)}
          />
        )}
        <IconButton
          icon={ExternalLink}
          label={t('Open in a new tab')}
          disabled={!origin}
          onClick={() => origin && address && attempt(openInNewTab(threadId, origin, address))}
        />
      </form>
      <div className={`preview-stage ${isPhoneWidth ? 'phone-width' : ''}`}>
        {origin && opened && (
          <Frame key={opened.visit.id} ref={frame} src={origin + (opened.visit === visit ? path : opened.visit.path)} />
        )}
        {(!visit || error) && (
          <div className="preview-note">
            {error ? <Problem text={error} /> : <p className="muted">{t('This thread serves nothing yet.')}</p>}
            <RunOffer />
            {address && !isElsewhere && (
              <a href={`http://${addressText(address)}`} target="_blank" rel="noopener noreferrer">
                {t('Open {address} without Afterturn', { address: addressText(address) })}
              </a>
            )}
          </div>
        )}
      </div>
      {origin && page.errors.length > 0 && (
        <div className="preview-errors">
          <CircleAlert className="toned tone-bad" />
          <span className="truncate grow mono">{page.errors.at(-1)}</span>
          <Button
            className="small"
            onClick={() => {
              quote(t("The console's errors"), page.errors.join('\n'));
              page.clearErrors();
            }}
          >
            {t('{count, plural, one {Add # error to the message} other {Add # errors to the message}}', {
              count: page.errors.length,
            })}
          </Button>
        </div>
      )}
    </div>
  );
}

function RunOffer() {
  const thread = useThread((whole) => whole);
  const [action] = runActions(thread);
  if (!action)
    return thread.devServer?.status === 'starting' && <p role="status">{t('The dev server is starting…')}</p>;
  return (
    <>
      {thread.devServer?.status === 'exited' && (
        <p>{t('The dev server has ended. Its output is above the composer.')}</p>
      )}
      <Button icon={action.icon} onClick={action.run}>
        {action.label}
      </Button>
    </>
  );
}

/** Only the first `src` counts, because the page navigates by itself after that. */
function Frame({ src, ref }: { src: string; ref: Ref<HTMLIFrameElement> }) {
  const [first] = useState(src);
  return <iframe ref={ref} title={t('The previewed page')} src={first} sandbox={SANDBOX} referrerPolicy="origin" />;
}
