import { ChevronDown, ChevronUp, type LucideIcon } from 'lucide-react';
import { createContext, type ReactNode, use, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Answer, Request } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import { useAgent } from '../agents/agents.ts';
import { Scrollable } from '../code/CodeBlock.tsx';
import { isPressed, KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import type { Reply } from './reply.ts';

export interface OpenRequest {
  request: Request;
  /** While an answer is on its way, and for a moment after this request took another's place. */
  locked: boolean;
  answer(answer: Answer): void;
  reply: Reply;
  setReply(reply: Reply): void;
  /** The way to the other open requests. */
  pager: ReactNode;
}

export const RequestContext = createContext<OpenRequest | undefined>(undefined);
export const useRequest = () => use(RequestContext) as OpenRequest;

interface Action {
  label: string;
  /** Absent while it cannot be done. */
  run?(): void;
}

interface Props {
  icon: LucideIcon;
  /** Follows the asker's name. */
  asks: string;
  accept: Action;
  refuse: Action;
  /** Other controls, before the two buttons. */
  extras?: ReactNode;
  children: ReactNode;
}

/** It never takes the focus by itself: a key meant for the composer must not answer it. */
export function Card({ icon: Icon, asks, accept, refuse, extras, children }: Props) {
  const { request, locked, pager } = useRequest();
  const { pane } = useOpenThread();
  const { label } = useAgent(useThread(({ agent }) => agent));
  const task = useThread(({ tasks }) => tasks.find(({ id }) => id === request.taskId));
  const card = useRef<HTMLElement>(null);
  const [isFolded, setIsFolded] = useState(false);
  function focus() {
    flushSync(() => setIsFolded(false));
    card.current?.querySelector<HTMLElement>('fieldset input, .primary')?.focus();
  }
  // A key must not answer what is out of sight.
  const byKey = (action: Action) => () => (isFolded ? setIsFolded(false) : locked || action.run?.());
  useCommands([
    { label: 'Go to the request', icon: Icon, keys: KEYS.goToRequest, run: focus },
    { label: accept.label, keys: KEYS.accept, unlisted: true, run: byKey(accept) },
    { label: refuse.label, keys: KEYS.refuse, unlisted: true, run: byKey(refuse) },
  ]);
  return (
    <section ref={card} className={`request ${isFolded ? 'folded' : ''}`} aria-label="Request">
      <header>
        <Icon />
        <h2 className="truncate grow">
          {task ? (
            <>
              Subagent{' '}
              <button
                type="button"
                title="Show its transcript"
                onClick={() => pane.set({ kind: 'task', taskId: task.id })}
              >
                {firstChars(task.title, 60)}
              </button>
            </>
          ) : request.taskId ? (
            'A subagent'
          ) : (
            label
          )}{' '}
          {asks}
        </h2>
        {pager}
        <IconButton
          className="small"
          icon={isFolded ? ChevronUp : ChevronDown}
          label={isFolded ? 'Unfold the request' : 'Fold the request'}
          aria-expanded={!isFolded}
          onClick={() => setIsFolded(!isFolded)}
        />
      </header>
      <Scrollable className="request-body" data-scrolls>
        {children}
      </Scrollable>
      <footer className="actions">
        {extras}
        <Button keys={KEYS.refuse} disabled={locked} onClick={refuse.run}>
          {refuse.label}
        </Button>
        <Button look="primary" keys={KEYS.accept} disabled={locked || !accept.run} onClick={accept.run}>
          {accept.label}
        </Button>
      </footer>
    </section>
  );
}

/** An answer moves the focus to the composer, where the same key would go on to type a new line. */
export function takesEnter(event: KeyboardEvent): boolean {
  const isEnter = isPressed(event, KEYS.send);
  if (isEnter) event.preventDefault();
  return isEnter;
}

interface ReplyProps {
  label: string;
  value: string;
  isSecret?: boolean;
  onChange(value: string): void;
  onEnter(): void;
}

export function ReplyField({ label, value, isSecret, onChange, onEnter }: ReplyProps) {
  const { locked } = useRequest();
  return (
    <input
      className="field"
      {...(isSecret && { type: 'password', autoComplete: 'off' })}
      aria-label={label}
      placeholder={`${label}…`}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={({ nativeEvent }) => takesEnter(nativeEvent) && !locked && onEnter()}
    />
  );
}

/** The words that go with a decision. Enter sends them, if there are any. */
export function NoteField({ label, onEnter }: Pick<ReplyProps, 'label' | 'onEnter'>) {
  const { reply, setReply } = useRequest();
  const { note = '' } = reply;
  return (
    <ReplyField
      label={label}
      value={note}
      onChange={(typed) => setReply({ note: typed || undefined })}
      onEnter={() => note.trim() && onEnter()}
    />
  );
}
