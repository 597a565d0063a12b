import './dev-server.css';
import { CircleStop, Pencil, RotateCw, ScrollText, X } from 'lucide-react';
import type { DevServer, ListeningPort } from '../../protocol/serving.ts';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { Output } from '../code/Output.tsx';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { showTerminal } from '../terminal/shown.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Link } from '../ui/Link.tsx';
import { Dot } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { runDevServer } from './actions.ts';
import { runTyped } from './run.tsx';

/** Shows the server that Run started, and every other port that the thread listens on. */
export function ServerBar() {
  const devServer = useThread((thread) => (thread.devServer?.status === 'stopped' ? undefined : thread.devServer));
  const ports = useThread((thread) => thread.ports) ?? [];
  const others = ports.filter(({ port }) => !devServer?.url?.endsWith(`:${port}`));
  return (
    <section className="server-bar" aria-label={t('Servers')}>
      {devServer && <RunRow devServer={devServer} />}
      {others.length > 0 && (
        <div className="tray-title">
          <h2>{devServer ? t('Other ports') : t('Listening on')}</h2>
          {others.map((port) => (
            <Port key={port.port} {...port} />
          ))}
        </div>
      )}
    </section>
  );
}

const SOURCES = { agent: t('agent'), task: t('task'), terminal: t('terminal') };

function Port({ port, source, taskId }: ListeningPort) {
  const title = useThread(({ tasks }) => tasks.find(({ id }) => id === taskId)?.title);
  return (
    <span className="truncate">
      <Link href={`http://localhost:${port}/`}>{`localhost:${port}`}</Link>{' '}
      {source !== 'run' && <span className="muted">{revealed(title ?? SOURCES[source])}</span>}
    </span>
  );
}

function RunRow({ devServer: { status, url, command, given, exitCode, startedAt } }: { devServer: DevServer }) {
  const { threadId } = useOpenThread();
  const hasExited = status === 'exited';
  const { value } = useAsync(
    () => (hasExited ? client.call('getDevServer', { threadId }) : undefined),
    [threadId, hasExited, startedAt],
  );
  const ended = exitCode ? t('Exited with code {exitCode}', { exitCode }) : t('Ended');
  return (
    <>
      <div className="tray-title run-row">
        <Dot tone={hasExited ? 'bad' : url ? 'good' : 'running'} pulse={status === 'starting'} />
        <h2 role="status">
          {url ? <Link href={`${url}/`}>{new URL(url).host}</Link> : hasExited ? ended : t('Starting…')}
        </h2>
        <span className="truncate grow mono muted" title={revealed(command)}>
          {revealed(command)}
        </span>
        <span>
          {!hasExited && (
            <IconButton
              className="small"
              icon={ScrollText}
              label={t("Show the dev server's output")}
              onClick={() => showTerminal(threadId, RUN_TERMINAL)}
            />
          )}
          <IconButton
            className="small"
            icon={Pencil}
            label={t('Run another command')}
            onClick={() => attempt(runTyped(threadId, given ?? ''))}
          />
          <IconButton
            className="small"
            icon={RotateCw}
            label={t('Restart the dev server')}
            onClick={() => runDevServer(threadId, true)}
          />
          <IconButton
            className="small"
            icon={hasExited ? X : CircleStop}
            label={hasExited ? t('Dismiss') : t('Stop the dev server')}
            onClick={() => attempt(client.call('stopDevServer', { threadId }))}
          />
        </span>
      </div>
      {hasExited && value?.output && <Output text={value.output} live />}
    </>
  );
}
