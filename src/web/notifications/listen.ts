// This is the notification code in the first bundle. The rest loads when notifications are turned on or opened.

import { useEffect } from 'react';
import type { ListEvent } from '../../protocol/live.ts';
import { onConnected, onNews, untilAnswered, watchRemoteThreads } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { isThreadOpen, openThread } from '../shell/routes.ts';
import { useOpenThread } from '../thread/context.ts';
import { useIsPageVisible } from '../ui/hooks.ts';
import { shownPage } from '../ui/layers.ts';
import { useStore } from '../ui/store.ts';
import { attempt, TOAST_MS, toast } from '../ui/Toasts.tsx';
import { textOf } from './openings.ts';
import { systemNotifications } from './setting.ts';

const AWAY_AFTER_MS = 3 * 60_000;
const ACTIVITY_EVENTS = ['pointermove', 'pointerdown', 'keydown', 'wheel'];

export function showNotifications(): void {
  attempt(import('./Notifications.tsx').then(({ show }) => show()));
}

export function listenForNotifications(): () => void {
  const open = ({ data }: MessageEvent<{ threadId: string }>) => openThread(data.threadId);
  navigator.serviceWorker?.addEventListener('message', open);
  const ends = [
    onNews(notify),
    // Subscribe again at each connection: the push service can replace a subscription, and a sign-in is a new device.
    onConnected(() => systemNotifications.getState() && attempt(import('./system.ts').then(({ renew }) => renew()))),
  ];
  return () => {
    navigator.serviceWorker?.removeEventListener('message', open);
    for (const end of ends) end();
  };
}

function notify(news: ListEvent): void {
  if (news.type === 'undelivered')
    toast(t('A notification did not get through: {to}.', { to: news.delivery.to }), {
      label: t('Details'),
      run: showNotifications,
    });
  if (news.type !== 'notification') return;
  const { notification } = news;
  const { kind, title, threadId } = notification;
  const delivery = systemNotifications.getState();
  const system = () => import('./system.ts');
  const answered = kind === 'request' && threadId ? untilAnswered(threadId) : undefined;
  if (delivery && answered)
    attempt(answered.then(system).then(({ closeNotification }) => closeNotification(notification)));
  // The push already shows this notification, so the page must not show it again.
  if (delivery === 'push') return;
  const open = threadId ? { label: t('Open'), run: () => openThread(threadId) } : undefined;
  if (delivery && !document.hasFocus())
    attempt(system().then(({ showNotification }) => showNotification(notification)));
  else toast(`${title} · ${textOf(notification)}`, open, threadId ? untilOutdated(threadId, answered) : undefined);
}

/** Resolves when the request is answered or the user goes to its thread. */
function untilOutdated(threadId: string, answered?: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    void answered?.then(resolve);
    const end = shownPage.subscribe(() => isThreadOpen(threadId) && resolve());
    setTimeout(end, TOAST_MS);
  });
}

const watchedRemote = new Set<string>();

function watchRemote(threadId: string, watching: boolean): void {
  if (watching) watchedRemote.add(threadId);
  else watchedRemote.delete(threadId);
  watchRemoteThreads([...watchedRemote]);
}

/** Tells the daemon to send no notifications for the open thread while the page is visible and the user is active. */
export function useWatching(): void {
  const { threadId, follower, shown } = useOpenThread();
  const isRemote = useStore(shown, ({ thread }) => !!thread?.machine);
  const isVisible = useIsPageVisible();
  useEffect(() => {
    function setWatching(watching: boolean) {
      follower.setWatching(watching);
      if (isRemote) watchRemote(threadId, watching);
    }
    if (!isVisible) return setWatching(false);
    let awayTimer: number | undefined;
    function onActivity() {
      if (awayTimer === undefined) setWatching(true);
      clearTimeout(awayTimer);
      awayTimer = window.setTimeout(() => {
        awayTimer = undefined;
        setWatching(false);
      }, AWAY_AFTER_MS);
    }
    const ending = new AbortController();
    for (const type of ACTIVITY_EVENTS)
      addEventListener(type, onActivity, { capture: true, passive: true, signal: ending.signal });
    onActivity();
    return () => {
      ending.abort();
      clearTimeout(awayTimer);
      if (isRemote) watchRemote(threadId, false);
    };
  }, [threadId, follower, isRemote, isVisible]);
}
