import './notifications.css';
import { Bell, BellOff } from 'lucide-react';
import { useEffect, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Notification } from '../../protocol/notifications.ts';
import { client, onNews } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { openThread } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { formatTime } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Dot, Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { textOf } from './openings.ts';
import { systemNotifications } from './setting.ts';
import { isSupported, turnOff, turnOn } from './system.ts';

const STATES = {
  push: t('Notifications are on in this browser, even while the page is closed.'),
  page: t('Notifications are on only while a tab is open, because this browser has no push service.'),
  off: t('Notifications appear only inside this page. Turn them on to get them outside it too.'),
  unsupported: t('Notifications appear only in this page. On an iPhone or iPad, add it to the Home Screen.'),
};
const TONES = {
  request: 'waiting',
  failed: 'bad',
  paused: 'waiting',
  extra_usage: 'waiting',
  done: 'good',
  replied: 'agent',
  pull_request: 'agent',
  test: 'idle',
} as const;
const WITHHELD = { watched: t('Not sent: you were watching'), outdated: t('Not sent: it was already out of date') };

export async function show(): Promise<void> {
  const threadId = await showDialog<string>((close) => <Notifications close={close} />);
  if (threadId) openThread(threadId);
}

function Notifications({ close }: { close(threadId?: string): void }) {
  const delivery = useStore(systemNotifications);
  const [changes, setChanges] = useState(0);
  const [problem, setProblem] = useState<string>();
  const { value, error } = useAsync(() => client.call('listNotifications', {}), [changes]);
  useEffect(() => onNews(({ type }) => type !== 'schedules' && setChanges((count) => count + 1)), []);

  function run(action: () => Promise<unknown>) {
    setProblem(undefined);
    action().then(
      () => setChanges((count) => count + 1),
      (thrown) => setProblem(messageOf(thrown)),
    );
  }

  return (
    <Dialog title={t('Notifications')} className="notifications" onClose={close}>
      <p>{t('You are notified when a thread that you are not watching needs you, fails or finishes all its work.')}</p>
      <div className={`callout ${delivery ? 'tone-good' : ''}`}>
        {delivery ? <Bell /> : <BellOff />}
        <p role="status">{STATES[isSupported ? (delivery ?? 'off') : 'unsupported']}</p>
        {isSupported && (
          <Button look={delivery ? 'plain' : 'primary'} onClick={() => run(delivery ? turnOff : turnOn)}>
            {delivery ? t('Turn off') : t('Turn on')}
          </Button>
        )}
      </div>
      <Problem text={problem ?? error} />
      <div className="actions">
        <h3 className="grow">{t('Latest')}</h3>
        <Button className="small" onClick={() => run(() => client.call('testNotification'))}>
          {t('Send a test')}
        </Button>
      </div>
      {value?.notifications.length === 0 && <p>{t('There are no notifications yet.')}</p>}
      <ol className="bare-list">
        {value?.notifications.map((notification) => (
          <Row key={notification.id} notification={notification} open={() => close(notification.threadId)} />
        ))}
      </ol>
    </Dialog>
  );
}

function Row({ notification, open }: { notification: Notification; open(): void }) {
  const { kind, title, at, withheld, deliveries } = notification;
  const failures = deliveries.flatMap(({ to, error, next }) =>
    error === undefined
      ? []
      : `${to}: ${error}${next ? ` ${t('Next try at {time}.', { time: formatTime(next.at) })}` : ''}`,
  );
  return (
    <li>
      <button type="button" onClick={open}>
        <Dot tone={TONES[kind]} />
        <strong className="truncate">{title}</strong>
        <span className="muted figure">{formatTime(at)}</span>
        <span className="notification-text">{textOf(notification)}</span>
        {withheld && !deliveries.length && <small className="muted">{WITHHELD[withheld]}</small>}
        {failures.length > 0 && <small className="toned tone-bad">{failures.join('\n')}</small>}
      </button>
    </li>
  );
}
