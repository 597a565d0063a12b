import './history.css';
import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { ImportJob, ImportResult, ListedSession } from '../../protocol/imports.ts';
import type { Input } from '../../protocol/inputs.ts';
import { useAgent } from '../agents/agents.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { t } from '../language/text.ts';
import { openThread } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { baseName, formatTime } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches } from '../ui/Options.tsx';
import { toggled } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

const MAX_SHOWN = 100;
const OUTCOMES: Record<ImportResult['outcome'], string> = {
  imported: t('Imported'),
  updated: t('Updated'),
  unchanged: t('Nothing new'),
  empty: t('Has no turns'),
  failed: t('Failed'),
};

const turnCount = (count: number) => t('{count, plural, one {# turn} other {# turns}}', { count });

type Wanted = Input<'startImport'> & { machine?: string };
type Close = (threadId?: string) => void;

/** Opens the import dialog. With `only`, it skips the list and imports those sessions at once. */
export async function showImport(only?: Wanted): Promise<void> {
  const threadId = await showDialog<string>((close) => <ImportDialog only={only} close={close} />);
  if (threadId) openThread(threadId);
}

function ImportDialog({ only, close }: { only?: Wanted; close: Close }) {
  const [place] = useState(() => (only ? { machine: only.machine } : onShownMachine()));
  const [job, setJob] = useState<ImportJob | 'starting'>();
  const [problem, setProblem] = useState<string>();
  const { value, error } = useAsync(
    async () => (only ? void (await run(only.sessions)) : client.call('listSessions', place)),
    [],
  );

  async function run(sessions?: string[]) {
    setJob('starting');
    setProblem(undefined);
    let next = await client.call('startImport', { ...place, ...only, sessions });
    do {
      const { results } = next;
      const asked = { ...place, importId: next.id, from: results.length };
      // The import continues while the page is offline, so this call is retried until the page is back.
      const more = await client.call('getImport', asked, undefined, QUIETLY);
      next = { ...more, results: [...results, ...more.results] };
      setJob(next);
    } while (next.state === 'running');
  }

  function start(sessions?: string[]) {
    run(sessions).catch((failure) => {
      setProblem(messageOf(failure));
      setJob(undefined);
    });
  }

  const unlisted = value?.problems.map(({ agent, message }) =>
    t('The sessions of {agent} could not be listed: {message}', { agent, message }),
  );
  const cancel = ({ id }: ImportJob) => attempt(client.call('cancelImport', { ...place, importId: id }));
  return (
    <Dialog
      title={place.machine ? t('Import sessions on {machine}', { machine: place.machine }) : t('Import sessions')}
      className="history wide"
      onClose={close}
    >
      {[error, problem, ...(unlisted ?? [])].filter(Boolean).map((text) => (
        <p key={text} role="alert" className="toned tone-bad">
          {text}
        </p>
      ))}
      {typeof job === 'object' ? (
        <Progress job={job} close={close} cancel={() => cancel(job)} />
      ) : value ? (
        <Choice sessions={value.sessions.filter(({ state }) => state !== 'owned')} start={start} isStarting={!!job} />
      ) : (
        !error && <p role="status">{t('Asking the agents for their sessions…')}</p>
      )}
    </Dialog>
  );
}

function Choice({
  sessions,
  start,
  isStarting,
}: {
  sessions: ListedSession[];
  start(ids?: string[]): void;
  isStarting: boolean;
}) {
  const [query, setQuery] = useState('');
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  if (!sessions.length)
    return <p>{t('There is nothing to import: every session that the agents have is a thread already.')}</p>;
  const found = sessions.filter(({ title, cwd, agent }) => matches(query, `${title} ${cwd} ${agent}`));
  const ids = chosen.size ? [...chosen] : query ? found.map(({ id }) => id) : undefined;
  return (
    <>
      <p>
        {t(
          "Sessions begun in an agent's own terminal become threads that you can continue here. Importing does not change them.",
        )}
      </p>
      <input
        className="field"
        aria-label={t('Find a session')}
        placeholder={t('Find by title, folder or agent')}
        value={query}
        onChange={({ target }) => setQuery(target.value)}
      />
      <ul className="bare-list boxed history-box sessions">
        {found.slice(0, MAX_SHOWN).map((session) => (
          <Session
            key={session.id}
            session={session}
            isChosen={chosen.has(session.id)}
            toggle={() => setChosen(toggled(chosen, session.id))}
          />
        ))}
        {found.length > MAX_SHOWN && (
          <li className="muted">{t('And {count} more. Type to find them.', { count: found.length - MAX_SHOWN })}</li>
        )}
        {!found.length && <li className="muted">{t('No session matches.')}</li>}
      </ul>
      <div className="actions">
        <Button look="primary" disabled={isStarting || ids?.length === 0} onClick={() => start(ids)}>
          {isStarting
            ? t('Starting…')
            : ids
              ? t('Import {count, plural, one {# session} other {# sessions}}', { count: ids.length })
              : t('Import all {count}', { count: sessions.length })}
        </Button>
      </div>
    </>
  );
}

function Session({ session, isChosen, toggle }: { session: ListedSession; isChosen: boolean; toggle(): void }) {
  const { title, agent, cwd, updatedAt, state, archived } = session;
  const facts = [
    useAgent(agent).label,
    baseName(cwd),
    formatTime(updatedAt),
    archived && t('archived'),
    state === 'changed' && t('has new turns to import'),
  ];
  return (
    <li>
      <label className="history-choice">
        <input type="checkbox" checked={isChosen} onChange={toggle} />
        <span>
          {title}
          <small title={cwd}>{facts.filter(Boolean).join(' · ')}</small>
        </span>
      </label>
    </li>
  );
}

function Progress({ job, close, cancel }: { job: ImportJob; close: Close; cancel(): void }) {
  const { state, total, finished, current, results } = job;
  // Failures are sorted first, so that the length limit does not hide them.
  const shown = results.toSorted((a, b) => Number(!!b.problem) - Number(!!a.problem)).slice(0, MAX_SHOWN);
  return (
    <>
      <progress aria-label={t('Import')} max={total || 1} value={finished + (current?.fraction ?? 0)} />
      <p role="status" className="truncate">
        {state === 'running'
          ? [
              t('{number} of {total}', { number: finished + 1, total }),
              ...(current ? [turnCount(current.turns), current.title] : []),
            ].join(' · ')
          : state === 'done'
            ? t('Done: {finished} of {total, plural, one {# session} other {# sessions}} read.', { finished, total })
            : t('Cancelled: {finished} of {total, plural, one {# session} other {# sessions}} read.', {
                finished,
                total,
              })}
      </p>
      {shown.length > 0 && (
        <ul className="bare-list boxed history-box sessions">
          {shown.map(({ id, title, outcome, turns, skipped, problem, threadId }) => (
            <li key={id} className="history-choice">
              <span className="grow">
                {title}
                <small className={problem && 'toned tone-bad'}>
                  {[
                    OUTCOMES[outcome],
                    problem,
                    turns && turnCount(turns),
                    ...Object.entries(skipped).map(([why, count]) =>
                      t('skipped {count, plural, one {# record} other {# records}} {why}', { count, why }),
                    ),
                  ]
                    .filter(Boolean)
                    .join(' · ')}
                </small>
              </span>
              {threadId && (
                <Button className="small" onClick={() => close(threadId)}>
                  {t('Open')}
                </Button>
              )}
            </li>
          ))}
        </ul>
      )}
      <div className="actions">
        {state === 'running' && <Button onClick={cancel}>{t('Stop importing')}</Button>}
        <Button look="primary" onClick={() => close()}>
          {state === 'running' ? t('Continue in the background') : t('Done')}
        </Button>
      </div>
    </>
  );
}
