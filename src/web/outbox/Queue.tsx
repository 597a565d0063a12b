import { ArrowDown, ArrowUp, Ellipsis, ListEnd, Pause, Pencil, Play, X } from 'lucide-react';
import { type DragEvent, useEffect, useRef } from 'react';
import { isResumable, lacksConsent } from '../../protocol/changes.ts';
import type { Message } from '../../protocol/records.ts';
import { useAgent } from '../agents/agents.ts';
import { useCommands } from '../commands/registry.ts';
import { client } from '../connection/daemon.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { isBusy, useOpenThread, useThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { MenuButton } from '../ui/Menu.tsx';
import { useStore } from '../ui/store.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { lastSubmitted } from './outbox.ts';
import { MessageText, PendingMessages } from './PendingMessages.tsx';
import { usePlacedMessages } from './placement.ts';

const DRAG_TYPE = 'application/x-afterturn-message';

export function Queue() {
  const { threadId } = useOpenThread();
  const { waiting, pending } = usePlacedMessages();
  const held = waiting.find(isResumable);
  const count = waiting.filter(({ hold }) => hold !== 'denied').length + (held ? 0 : pending.length);
  const movable = waiting.filter(({ state }) => state !== 'sent');
  const resume = () => attempt(withTrust({ threadId }, () => client.call('resumeQueue', { threadId })));
  useCommands([held && { label: t('Resume queue'), icon: Play, run: resume }]);
  const list = useRef<HTMLOListElement>(null);
  const newest = useStore(lastSubmitted, (sent) => waiting.findIndex(({ id }) => id === sent?.id));
  const hasArrived = newest >= 0 && waiting[newest]?.id;
  // biome-ignore lint/correctness/useExhaustiveDependencies: only its arrival scrolls, not a later change of its place
  useEffect(() => void list.current?.children[newest]?.scrollIntoView({ block: 'nearest' }), [hasArrived]);
  if (!waiting.length && !pending.length) return null;
  return (
    <section aria-label={t('Queue')}>
      <div className="tray-title">
        {held ? <Pause className="toned tone-waiting" /> : <ListEnd />}
        <h2 className="figure">
          {!count
            ? t('Not allowed')
            : held
              ? t('{count, plural, one {# message} other {# messages}} paused', { count })
              : t('{count, plural, one {# message} other {# messages}} queued', { count })}
        </h2>
        <span className="muted grow held-reason">{fromDaemon(held?.heldReason ?? '')}</span>
        {held && (
          <Button look="primary" className="small" icon={Play} onClick={resume}>
            {t('Resume queue')}
          </Button>
        )}
      </div>
      {waiting.length > 0 && (
        <ol ref={list} className="bare-list waiting">
          {waiting.map((message) => (
            <QueuedMessage key={message.id} message={message} index={movable.indexOf(message)} count={movable.length} />
          ))}
        </ol>
      )}
      <PendingMessages messages={pending} />
    </section>
  );
}

/** `index` is the message's position among the `count` that can be moved, or -1 once the agent has received it. */
function QueuedMessage({ message, index, count }: { message: Message; index: number; count: number }) {
  const { threadId } = useOpenThread();
  const busy = useThread(isBusy);
  const { capabilities } = useAgent(useThread(({ agent }) => agent));
  const ids = { threadId, messageId: message.id };
  const move = (messageId: string, to: number) =>
    attempt(client.call('updateMessage', { threadId, messageId, index: to }));
  const sendNow = () => attempt(withTrust({ threadId }, () => client.call('sendMessageNow', ids)));
  async function edit() {
    const { EditMessage } = await import('./EditMessage.tsx');
    await showDialog((close) => <EditMessage {...{ threadId, message, close }} />);
  }
  const restore = () => attempt(withTrust({ threadId }, () => client.call('restoreMessage', ids)));
  async function withdraw() {
    await client.call('withdrawMessage', ids);
    toast(t('Message withdrawn.'), lacksConsent(message) ? undefined : { label: t('Undo'), run: restore });
  }
  const dragging = index >= 0 && {
    draggable: true,
    onDragStart: ({ dataTransfer }: DragEvent) => dataTransfer.setData(DRAG_TYPE, message.id),
    onDragOver: (event: DragEvent) => event.dataTransfer.types.includes(DRAG_TYPE) && event.preventDefault(),
    onDrop: ({ dataTransfer }: DragEvent) =>
      dataTransfer.getData(DRAG_TYPE) && move(dataTransfer.getData(DRAG_TYPE), index),
  };
  const moves = [
    ...(index > 0 ? [{ label: t('Move up'), icon: ArrowUp, run: () => move(message.id, index - 1) }] : []),
    ...(index < count - 1 ? [{ label: t('Move down'), icon: ArrowDown, run: () => move(message.id, index + 1) }] : []),
  ];
  return (
    <li {...dragging}>
      <Place message={message} index={index} />
      <MessageText text={message.text} files={message.attachments} />
      <div className="waiting-actions">
        {index >= 0 && !lacksConsent(message) && (
          <>
            <Button look="quiet" className="small" onClick={sendNow}>
              {!busy
                ? t('Send only this')
                : capabilities?.steer === false
                  ? t('Interrupt and send')
                  : t('Send into this turn')}
            </Button>
            <MenuButton
              className="small"
              icon={Ellipsis}
              label={t('Edit or move')}
              side="top"
              entries={() => [{ label: t('Edit'), icon: Pencil, run: () => attempt(edit()) }, ...moves]}
            />
          </>
        )}
        {index >= 0 && (
          <IconButton className="small" icon={X} label={t('Withdraw')} onClick={() => attempt(withdraw())} />
        )}
      </div>
    </li>
  );
}

function Place({ message: { state, steer, hold, editingUntil }, index }: { message: Message; index: number }) {
  if (state === 'sent') return <span className="badge tone-running">{steer ? t('Steering') : t('Next')}</span>;
  if (hold === 'denied') return <span className="badge tone-bad">{t('Denied')}</span>;
  if (editingUntil) return <span className="badge tone-waiting">{t('Being edited')}</span>;
  return <span className="waiting-place figure">{index + 1}</span>;
}
