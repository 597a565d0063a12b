import './dialogs.css';
import { QrCode } from 'lucide-react';
import { useEffect, useState } from 'react';
import { renderSVG } from 'uqr';
import { messageOf } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import { client } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { Button, CopyButton } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { formatTime } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem, Sentence } from '../ui/marks.tsx';

type Link = Output<'createPairingLink'>;
const POLL_MS = 1000;

export const show = () => showDialog((close) => <DevicesDialog close={close} />);

function DevicesDialog({ close }: { close(): void }) {
  const [round, setRound] = useState(0);
  const [offer, setOffer] = useState<{ link: Link; known: string[] }>();
  const [problem, setProblem] = useState<string>();
  const { value, error } = useAsync(() => client.call('listDevices'), [round]);
  const [isStarting, setIsStarting] = useState(false);
  const { devices, tailscale } = value ?? {};
  const isTaken = devices?.some(({ id, paired }) => paired && !offer?.known.includes(id));
  const link = offer && !isTaken && Date.now() < offer.link.expiresAt ? offer.link : undefined;

  // Poll so that the QR code disappears once a device has used it, and a Tailscale problem once it is fixed.
  const isWaiting = !!(link ?? tailscale?.problem);
  useEffect(() => {
    const timer = isWaiting ? setInterval(() => setRound((last) => last + 1), POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isWaiting]);

  function run(work: Promise<void>) {
    setProblem(undefined);
    work.catch((thrown) => setProblem(messageOf(thrown)));
  }

  async function pair() {
    setOffer({ link: await client.call('createPairingLink', {}), known: devices?.map(({ id }) => id) ?? [] });
  }

  async function pairThroughTailscale() {
    setIsStarting(true);
    try {
      await client.call('startTailscale');
      await pair();
    } finally {
      setIsStarting(false);
      setRound((last) => last + 1);
    }
  }

  async function stopTailscale() {
    const warning = t('Devices cannot reach Afterturn through Tailscale until you turn it on again. They stay paired.');
    if (!(await confirmed(t('Stop serving through Tailscale?'), warning, t('Stop serving')))) return;
    await client.call('stopTailscale');
    setOffer(undefined);
    setRound((last) => last + 1);
  }

  async function revoke(deviceId: string, name: string) {
    const who = deviceId === value?.ownId ? t('This browser') : name;
    if (
      !(await confirmed(
        t('Revoke this device?'),
        t('{who} is signed out at once, and needs a new link to get back in.', { who }),
        t('Revoke'),
      ))
    )
      return;
    await client.call('revokeDevice', { deviceId });
    // Revoking a device also invalidates every unused pairing link.
    setOffer(undefined);
    setRound((last) => last + 1);
  }

  return (
    <Dialog title={t('Devices')} className="remote" onClose={close}>
      <p>{t('Each of these devices can run agents as you. Revoking one signs it out at once.')}</p>
      {devices && (
        <ul className="bare-list boxed remote-list">
          {devices.map(({ id, name, paired, createdAt, lastSeenAt }) => (
            <li key={id}>
              <div>
                <strong>{name}</strong>
                {id === value?.ownId && <span className="badge">{t('This browser')}</span>}
                {paired && <span className="badge">{t('Paired')}</span>}
                <span className="muted">
                  {lastSeenAt > createdAt
                    ? t('Added {added}, seen {seen}', { added: formatTime(createdAt), seen: formatTime(lastSeenAt) })
                    : t('Added {added}', { added: formatTime(createdAt) })}
                </span>
              </div>
              <Button look="quiet" aria-label={t('Revoke {name}', { name })} onClick={() => run(revoke(id, name))}>
                {t('Revoke')}
              </Button>
            </li>
          ))}
        </ul>
      )}
      {tailscale && (
        <ul className="bare-list boxed remote-list">
          <li>
            <div>
              <strong>Tailscale</strong>
              <span className="mono muted truncate">{tailscale.url}</span>
            </div>
            <Button look="quiet" aria-label={t('Turn off Tailscale Serve')} onClick={() => run(stopTailscale())}>
              {t('Turn off')}
            </Button>
            {tailscale.problem && tailscale.problem !== problem && (
              <p className="remote-problem">
                <Sentence text={tailscale.problem} />
              </p>
            )}
          </li>
        </ul>
      )}
      {link && <Pairing link={link} isOnTailnet={!!tailscale} />}
      {devices && (!link || link.loopbackOnly) && (
        <div className="actions">
          {(!tailscale || tailscale.problem) && (
            <Button disabled={isStarting} onClick={() => run(pairThroughTailscale())}>
              {isStarting ? t('Setting up…') : t('Pair through Tailscale')}
            </Button>
          )}
          {!link && (
            <Button look="primary" icon={QrCode} data-autofocus onClick={() => run(pair())}>
              {t('Pair a device')}
            </Button>
          )}
        </div>
      )}
      <Problem text={error ?? problem} />
    </Dialog>
  );
}

function Pairing({ link: { url, loopbackOnly }, isOnTailnet }: { link: Link; isOnTailnet: boolean }) {
  const image = `data:image/svg+xml,${encodeURIComponent(renderSVG(url, { border: 3 }))}`;
  return (
    <div className="pairing">
      <img src={image} alt={t('QR code of the pairing link')} />
      <p>
        {t('Scan this on the device. It works once, for five minutes.')}{' '}
        <CopyButton label={t('Copy link')} text={url} />
      </p>
      {isOnTailnet && (
        <p className="muted">
          {t(
            'The device must be on your tailnet. The first visit can take a minute, while Tailscale gets a certificate.',
          )}
        </p>
      )}
      {loopbackOnly && (
        <p className="muted">
          {tx(
            'Afterturn listens only on this machine, so the device must forward port {port} over SSH. Or pair through Tailscale, or set <code>remoteAccess</code> in the config.',
            { port: new URL(url).port },
          )}
        </p>
      )}
    </div>
  );
}
