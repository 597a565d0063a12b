// A thread's MCP servers and skills, and the restart that picks up changes to them.
import './tools.css';
import { RotateCw } from 'lucide-react';
import { useEffect, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import type { McpSignIn, Skill } from '../../protocol/thread-tools.ts';
import { useAgent } from '../agents/agents.ts';
import { client, ThreadMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { useAsync, useIsPageVisible } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { restartAgent } from './restart.tsx';
import { ServerRow } from './ServerRow.tsx';

/** Agents do not announce a server's changes, so the dialog asks while it expects one. */
const POLL_MS = 2000;

export function showTools({ id, agent, machine }: ThreadSummary) {
  const own = { name: machine };
  return showDialog((close) => (
    <ThreadMachine.Provider value={own}>
      <ToolsDialog threadId={id} {...{ agent, close }} />
    </ThreadMachine.Provider>
  ));
}

function ToolsDialog({ threadId, agent, close }: { threadId: string; agent: string; close(): void }) {
  const { label } = useAgent(agent);
  const [loads, setLoads] = useState(0);
  const [signIns, setSignIns] = useState<ReadonlyMap<string, McpSignIn>>(new Map());
  const [restart, setRestart] = useState<{ is?: 'running' | 'done'; problem?: string }>({});
  const reload = () => setLoads((count) => count + 1);
  const { value, error, loading } = useAsync(
    () => withTrust({ threadId }, () => client.call('getThreadTools', { threadId })),
    [threadId, loads],
  );
  const { servers, skills, problems = [] } = value ?? {};
  const isChanging = servers?.some(
    ({ name, state }) => state === 'starting' || (state !== 'connected' && signIns.has(name)),
  );
  const polls = useIsPageVisible() && isChanging && !loading && restart.is !== 'running';
  useEffect(() => {
    const timer = polls ? setTimeout(() => setLoads(loads + 1), POLL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [polls, loads]);

  async function restartNow(): Promise<void> {
    setRestart({ is: 'running' });
    try {
      if (!(await restartAgent(threadId))) return setRestart({});
      setRestart({ is: 'done' });
      setSignIns(new Map());
      reload();
    } catch (thrown) {
      setRestart({ problem: messageOf(thrown) });
    }
  }

  const isUnknown = value && !servers && !skills;
  return (
    <Dialog title={t('Tools and skills')} className="wide-dialog tools-dialog" onClose={close}>
      {!value && !error && <p role="status">{t('Asking {label}…', { label })}</p>}
      <Problem text={error} />
      {isUnknown && (
        <p>{t('{label} does not report its MCP servers or skills. Look at them in its own terminal.', { label })}</p>
      )}
      {value && !isUnknown && (
        <>
          <section aria-label={t('MCP servers')}>
            <h3>{t('MCP servers')}</h3>
            {!servers && <p className="muted">{t('{label} does not report its MCP servers.', { label })}</p>}
            {servers?.length === 0 && (
              <p className="muted">{t("None. Add one in {label}'s own settings, then restart it here.", { label })}</p>
            )}
            <ul className="bare-list">
              {servers?.map((server) => (
                <ServerRow
                  key={server.name}
                  {...{ threadId, server, reload }}
                  signIn={signIns.get(server.name)}
                  onSignIn={(signIn) => setSignIns((all) => new Map(all).set(server.name, signIn))}
                />
              ))}
            </ul>
          </section>
          <Problem text={problems.join('\n')} />
          {skills && <Skills skills={skills} />}
        </>
      )}
      <Problem text={restart.problem} />
      <footer className="tool-line">
        <small className="grow muted" role="status">
          {restart.is === 'done'
            ? t('The agent was restarted.')
            : t('A restart keeps the conversation, and picks up changed servers, skills and settings.')}
        </small>
        <Button icon={RotateCw} disabled={restart.is === 'running'} onClick={restartNow}>
          {t('Restart the agent')}
        </Button>
      </footer>
    </Dialog>
  );
}

function Skills({ skills }: { skills: Skill[] }) {
  return (
    <section aria-label={t('Skills')}>
      <h3>{t('Skills')}</h3>
      {!skills.length && <p className="muted">{t('None.')}</p>}
      <ul className="bare-list">
        {skills.map(({ name, description, source }) => (
          <li key={`${source} ${name}`}>
            <details>
              <summary className="tool-line">
                <strong>{name}</strong>
                <small className="muted truncate grow">{description}</small>
                <small className="muted">{source}</small>
              </summary>
              <p className="soft">{description}</p>
            </details>
          </li>
        ))}
      </ul>
    </section>
  );
}
