import './requests.css';
import { ChevronDown, ChevronRight, ListTodo, ShieldQuestion } from 'lucide-react';
import { useEffect, useId, useState } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import type { Answer, Request } from '../../protocol/records.ts';
import { Code, languageOf, Scrollable } from '../code/CodeBlock.tsx';
import { Diffs } from '../code/Diffs.tsx';
import { client } from '../connection/daemon.ts';
import { choiceFromDaemon, fromDaemon } from '../language/daemon-text.ts';
import { t, tx } from '../language/text.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { useOpenThread, useThread } from '../thread/context.ts';
import { focusComposer } from '../thread/sides.ts';
import { Button } from '../ui/Button.tsx';
import { relativeTo, revealed } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { toast } from '../ui/Toasts.tsx';
import { Card, NoteField, RequestContext, useRequest } from './Card.tsx';
import { Questions } from './Questions.tsx';
import { trackAnswer, useReply, useUnsentReplies } from './reply.ts';

type RequestOf<Kind> = Extract<Request, { kind: Kind }>;

/** A new request is locked for this long, so that the second click of a double click cannot answer it unread. */
const SETTLE_MS = 400;

/** Shows the thread's open requests one at a time, starting with the oldest. */
export function Requests() {
  const { threadId } = useOpenThread();
  const requests = useThread((thread) => thread.requests);
  const [chosenId, setChosenId] = useState<string>();
  const [answeringId, setAnsweringId] = useState<string>();
  const index = Math.max(
    0,
    requests.findIndex(({ id }) => id === chosenId),
  );
  const request = requests[index];
  const requestId = request?.id;
  const [settledId, setSettledId] = useState(requestId);
  useEffect(() => {
    if (settledId === undefined) return setSettledId(requestId);
    const timer = setTimeout(() => setSettledId(requestId), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [requestId, settledId]);
  const [reply, setReply] = useReply(threadId, requestId);
  useUnsentReplies(threadId, requests, answeringId);
  if (!request) return null;

  const answer = (given: Answer) => {
    setAnsweringId(request.id);
    // The card is about to disappear, so move the focus to the composer.
    focusComposer(threadId);
    const sending = client.call('answerRequest', { threadId, requestId: request.id, ...given });
    trackAnswer(threadId, request.id, given, sending).catch((error) => {
      setAnsweringId(undefined);
      const isLate = hasCode(error, 'already_closed');
      toast(isLate ? t('That request was already answered or withdrawn.') : messageOf(error));
    });
  };
  const locked = answeringId === requestId || (settledId !== undefined && settledId !== requestId);
  const pager = requests.length > 1 && (
    <Button
      look="quiet"
      className="small"
      title={t('Next request')}
      onClick={() => setChosenId(requests[(index + 1) % requests.length]?.id)}
    >
      {t('{place, number} of {count, number}', { place: index + 1, count: requests.length })}
      <ChevronRight />
    </Button>
  );
  return (
    <RequestContext key={requestId} value={{ request, locked, answer, reply, setReply, pager }}>
      {request.kind === 'approval' && <Approval request={request} />}
      {request.kind === 'question' && <Questions questions={request.questions} />}
      {request.kind === 'plan' && <PlanApproval request={request} />}
    </RequestContext>
  );
}

function Approval({ request: { title, command, diffs, input, reason, always } }: { request: RequestOf<'approval'> }) {
  const alwaysId = useId();
  const { answer, locked, reply } = useRequest();
  const cwd = useThread((thread) => thread.cwd);
  const deny = () => answer({ decision: 'deny', message: reply.note?.trim() || undefined });
  const code = command ?? input;
  const onlyNamesFile = diffs?.length === 1 && diffs.every(({ path }) => title.endsWith(` ${relativeTo(cwd, path)}`));
  return (
    <Card
      icon={ShieldQuestion}
      heading={(who) =>
        onlyNamesFile ? tx('{who} asks to change a file', { who }) : tx('{who} asks for permission', { who })
      }
      accept={{ label: t('Allow once'), run: () => answer({ decision: 'allow' }) }}
      refuse={{ label: t('Deny'), run: deny }}
      extras={<NoteField label={t('Deny with a reason')} onEnter={deny} />}
    >
      {!onlyNamesFile && <h3>{revealed(fromDaemon(title))}</h3>}
      {reason && <p className="muted">{revealed(reason)}</p>}
      {code && (
        <div className={`code-frame ${command ? 'command' : ''}`}>
          <Scrollable className="code-scroll wrapped">
            <Code code={revealed(code)} language={command ? 'sh' : languageOf(code)} />
          </Scrollable>
        </div>
      )}
      {diffs && <Diffs diffs={diffs} cwd={cwd} />}
      {always && (
        <div className="always">
          <Button
            className="small"
            disabled={locked}
            aria-describedby={alwaysId}
            onClick={() => answer({ decision: 'allow_always' })}
          >
            {t('Always allow')}
          </Button>
          <p id={alwaysId}>{revealed(always)}</p>
        </div>
      )}
    </Card>
  );
}

function PlanApproval({ request: { plan, modes: offered } }: { request: RequestOf<'plan'> }) {
  const modes = offered.map(choiceFromDaemon);
  const { answer, reply } = useRequest();
  const [mode, setMode] = useState(modes[0]);
  const message = reply.note?.trim() || undefined;
  const refuse = () => answer({ decision: 'deny', message });
  const entries = () => modes.map((each) => ({ ...each, checked: each.id === mode?.id, run: () => setMode(each) }));
  return (
    <Card
      icon={ListTodo}
      heading={(who) => tx('{who} proposes a plan', { who })}
      accept={{ label: t('Approve plan'), run: () => answer({ decision: 'allow', mode: mode?.id, message }) }}
      refuse={{ label: t('Keep planning'), run: refuse }}
      extras={
        <>
          <NoteField label={t('Ask for changes')} onEnter={refuse} />
          {mode && (
            <MenuButton label={t('Permissions after approval')} side="top" entries={entries}>
              {mode.label}
              <ChevronDown />
            </MenuButton>
          )}
        </>
      }
    >
      <Markdown text={plan} />
    </Card>
  );
}
