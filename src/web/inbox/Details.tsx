// The opened part of a row: the thread's request, or its last reply with a field to answer it.
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { ThreadFollower } from '../../client/thread-follower.ts';
import { Scrollable } from '../code/CodeBlock.tsx';
import { isSendPressed } from '../commands/keys.ts';
import { draftOf, setDraftText } from '../composer/drafts.ts';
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
import { useSummary } from '../thread/summary.ts';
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

/** Whether a row's field may take the focus. Loading takes time, and the user may be typing elsewhere by now. */
function mayTakeFocus(part: Element | null): boolean {
  const focused = document.activeElement;
  if (isTouchScreen() || focused?.matches('textarea')) return false;
  return !focused?.closest('[data-row]') || !!part?.closest('li')?.contains(focused);
}

function Content({ close }: { close(): void }) {
  const { thread, refusal } = useStore(useOpenThread().shown);
  const isWaiting = useSummary()?.status === 'waiting';
  const isAsking = thread ? thread.requests.length > 0 : isWaiting;
  const isBlocked = !!thread?.requests.length || !!thread?.heldMessages || !!thread?.unattended?.pause;
  const wasBlocked = useRef(false);
  const isClosing = wasBlocked.current && !isBlocked;
  // A request that comes while the user writes must not take the field away.
  const [hasField, setHasField] = useState(false);
  if (!isAsking && !isClosing && !hasField) setHasField(true);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const isWriting = box.current?.querySelector('.inbox-field > textarea:focus');
    if (wasBlocked.current && !isBlocked && !isWriting) close();
    wasBlocked.current = isBlocked;
  }, [isBlocked, close]);
  const isLoaded = !!thread;
  useEffect(() => {
    if (!isLoaded) return;
    box.current?.closest('li')?.scrollIntoView({ block: 'nearest' });
    // A question's first option takes the focus. A button never does, so that no stray key approves anything.
    if (mayTakeFocus(box.current)) box.current?.querySelector<HTMLElement>('fieldset input')?.focus();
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
      {hasField && <ReplyField close={close} />}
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
  const text = useStore(draftOf(threadId), (state) => state.text);
  const setText = (typed: string) => setDraftText(threadId, typed);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
    if (mayTakeFocus(field.current)) field.current?.focus();
  }, []);
  function send() {
    if (!text.trim()) return;
    const isAsked = askIfBtw(threadId, { text: text.trim(), files: [] });
    if (isAsked === false) return;
    setText('');
    if (isAsked) return openThread(threadId);
    submit({ threadId, text: text.trim(), whenBusy: 'queue' });
    updateThread(threadId, { unread: false });
    close();
  }
  return (
    <div className="inbox-field">
      <textarea
        ref={field}
        className="field"
        aria-label={t('Reply')}
        placeholder={t('Reply…')}
        rows={1}
        value={text}
        onChange={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={({ nativeEvent }) => {
          if (!isSendPressed(nativeEvent)) return;
          nativeEvent.preventDefault();
          // The Enter that opened the row must not also send its draft.
          if (!nativeEvent.repeat) send();
        }}
      />
      <Button look="primary" disabled={!text.trim()} onClick={send}>
        {t('Send')}
      </Button>
    </div>
  );
}
