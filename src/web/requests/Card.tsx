import { ChevronDown, ChevronUp, type LucideIcon } from 'lucide-react';
import { createContext, type ReactNode, use, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Answer, Request } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import { useAgent } from '../agents/agents.ts';
import { Scrollable } from '../code/CodeBlock.tsx';
import { isPressed, KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { t, tx } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import type { Reply } from './reply.ts';

export interface OpenRequest {
  request: Request;
  /** Answering is disabled while an answer is being sent, and for a moment after this request replaced another. */
  locked: boolean;
  answer(answer: Answer): void;
  reply: Reply;
  setReply(reply: Reply): void;
  /** The button that moves to the next open request. */
  pager: ReactNode;
}

export const RequestContext = createContext<OpenRequest | undefined>(undefined);
export const useRequest = () => use(RequestContext) as OpenRequest;

interface Action {
  label: string;
  /** It is undefined while the action is not available. */
  run?(): void;
}

interface Props {
  icon: LucideIcon;
  /** `who` names the agent or subagent that asks. */
  heading(who: ReactNode): ReactNode;
  accept: Action;
  refuse: Action;
  /** More controls, which are shown before the two buttons. */
  extras?: ReactNode;
  children: ReactNode;
}

/** The frame of a request. It never takes the focus by itself, so a key meant for the composer cannot answer it. */
export function Card({ icon: Icon, heading, accept, refuse, extras, children }: Props) {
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
  // If the card is folded, a shortcut only unfolds it. The user must see a request before answering it.
  const byKey = (action: Action) => () => (isFolded ? setIsFolded(false) : locked || action.run?.());
  useCommands([
    { label: t('Go to the request'), icon: Icon, keys: KEYS.goToRequest, run: focus },
    { label: accept.label, keys: KEYS.accept, unlisted: true, run: byKey(accept) },
    { label: refuse.label, keys: KEYS.refuse, unlisted: true, run: byKey(refuse) },
  ]);
  const link = task && (
    <button type="button" title={t('Show its transcript')} onClick={() => pane.set({ kind: 'task', taskId: task.id })}>
      {firstChars(task.title, 60)}
    </button>
  );
  const who = link ? tx('Subagent {link}', { link }) : request.taskId ? t('A subagent') : label;
  return (
    <section ref={card} className={`request ${isFolded ? 'folded' : ''}`} aria-label={t('Request')}>
      <header>
        <Icon />
        <h2 className="truncate grow">{heading(who)}</h2>
        {pager}
        <IconButton
          className="small"
          icon={isFolded ? ChevronUp : ChevronDown}
          label={isFolded ? t('Unfold the request') : t('Fold the request')}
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

/** Consumes an Enter key. Answering moves the focus to the composer, where the key would otherwise add a line. */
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

/** A field for the note that goes with a decision. Enter submits it unless it is empty. */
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
