// The opened part of a row: the thread's request, or its last reply with a field to answer it.
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { ThreadFollower } from '../../client/thread-follower.ts';
import { Scrollable } from '../code/CodeBlock.tsx';
import { isSendPressed } from '../commands/keys.ts';
import { draftOf } from '../composer/drafts.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { submit } from '../outbox/outbox.ts';
import { Queue } from '../outbox/Queue.tsx';
import { askIfBtw } from '../questions/entries.tsx';
import { Requests } from '../requests/Requests.tsx';
import { openThread } from '../shell/routes.ts';
import { updateThread } from '../thread/actions.tsx';
import { type OpenThread, type Pane, ThreadContext, useOpenThread, useThread } from '../thread/context.ts';
import '../thread/dock.css';
import { Button } from '../ui/Button.tsx';
import { isTouchScreen } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { Store, useStore } from '../ui/store.ts';
import { throttled } from '../ui/throttle.ts';
import { Counter } from '../unattended/Counter.tsx';

const LAST_TURN = { turns: 1, items: 20 };

export function Details({ threadId, close }: { threadId: string; close(): void }) {
  const [open, setOpen] = useState<OpenThread>();
  useLayoutEffect(() => {
    const follower = new ThreadFollower(client, threadId, LAST_TURN);
    const pane = new Store<Pane | undefined>(undefined);
    // A row has no room for a file or a transcript.
    pane.subscribe(() => openThread(threadId));
    setOpen({ threadId, follower, shown: throttled(follower, () => false), pane, place: {} });
    return () => follower.close();
  }, [threadId]);
  return (
    open && (
      <ThreadContext value={open}>
        <Content close={close} />
      </ThreadContext>
    )
  );
}

function Content({ close }: { close(): void }) {
  const { thread, refusal } = useStore(useOpenThread().shown);
  const isAsking = !!thread?.requests.length;
  const isBlocked = isAsking || !!thread?.heldMessages || !!thread?.unattended?.pause;
  const wasBlocked = useRef(false);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (wasBlocked.current && !isBlocked) close();
    wasBlocked.current = isBlocked;
  }, [isBlocked, close]);
  const isLoaded = !!thread;
  useEffect(() => {
    if (!isLoaded) return;
    box.current?.closest('li')?.scrollIntoView({ block: 'nearest' });
    // A question's first option takes the focus. A button never does, so that no stray key approves anything.
    if (!isTouchScreen()) box.current?.querySelector<HTMLElement>('fieldset input, textarea')?.focus();
  }, [isLoaded]);
  useEffect(() => {
    const row = box.current?.closest('li');
    if (!isAsking || !row) return;
    // A request's diff loads late, and would push its buttons off a phone's screen.
    const growth = new ResizeObserver(() => row.scrollIntoView({ block: 'nearest' }));
    growth.observe(row);
    return () => growth.disconnect();
  }, [isAsking]);
  return (
    <div ref={box}>
      <Problem text={refusal} />
      {thread && <Requests />}
      {thread && !isAsking && (
        <>
          <LastReply />
          <div className="tray">
            {thread.unattended?.pause && <Counter />}
            <Queue />
          </div>
        </>
      )}
      {!isAsking && <ReplyField close={close} />}
    </div>
  );
}

function LastReply() {
  const text = useThread(({ turns }) => turns.at(-1)?.items.findLast((item) => item.kind === 'text')?.text);
  const failure = useThread(({ turns }) => turns.at(-1)?.failure?.message);
  return (
    <>
      {text && (
        <Scrollable className="inbox-reply">
          <Markdown text={text} />
        </Scrollable>
      )}
      <Problem text={failure} />
    </>
  );
}

/** It shares the text of the thread's draft. The draft's files are not shown here, so they are not sent. */
function ReplyField({ close }: { close(): void }) {
  const { threadId } = useOpenThread();
  const draft = draftOf(threadId);
  const text = useStore(draft, (state) => state.text);
  const setText = (typed: string) => draft.set({ ...draft.getState(), text: typed });
  function send() {
    if (!text.trim()) return;
    const isAsked = askIfBtw(threadId, { text, files: [] });
    if (isAsked === false) return;
    setText('');
    if (isAsked) return openThread(threadId);
    submit({ threadId, text, whenBusy: 'queue' });
    updateThread(threadId, { unread: false });
    close();
  }
  return (
    <div className="inbox-field">
      <textarea
        className="field"
        aria-label={t('Reply')}
        placeholder={t('Reply…')}
        rows={1}
        value={text}
        onChange={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={({ nativeEvent }) => {
          if (!isSendPressed(nativeEvent)) return;
          nativeEvent.preventDefault();
          send();
        }}
      />
      <Button look="primary" disabled={!text.trim()} onClick={send}>
        {t('Send')}
      </Button>
    </div>
  );
}
