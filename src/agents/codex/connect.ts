import { randomUUID } from 'node:crypto';
import { type AgentContext, AgentFailure, type Connection } from '../adapter.ts';
import { guarded } from '../common/guarded.ts';
import { withinStartLimit } from '../common/process.ts';
import { catalogOf } from './catalog.ts';
import { CodexConnection } from './connection.ts';
import { resolvedSettings, type SessionConfig } from './modes.ts';
import { signInOf, startServer } from './program.ts';
import { openSession, readDefaults, SessionSettings, waitForTools } from './session.ts';
import { startThrowaway } from './throwaway.ts';
import { Output } from './translate/output.ts';
import { Translator } from './translate/translator.ts';

export const connect = (context: AgentContext) =>
  withinStartLimit('Codex', context.throwaway ? startThrowaway(context) : start(context));

async function start(context: AgentContext): Promise<Connection> {
  const { cwd, emit, log, saveAttachment, catalogOnly } = context;
  let connection: CodexConnection | undefined;
  const output = new Output({
    cwd,
    emit,
    log,
    saveAttachment,
    runId: randomUUID(),
    perform: (action) => connection?.perform(action),
  });
  const translator = new Translator(output, Boolean(context.sessionId ?? context.fork));
  const server = await startServer(context, {
    notified: guarded(context, (frame) => translator.notified(frame)),
    asked: guarded(context, (request) => translator.asked(request)),
  });
  void server.exited.then((failure) => emit({ type: 'exited', failure }));

  const listed = catalogOf(server, cwd);
  const report = async (defaults?: SessionConfig) =>
    emit({ type: 'catalog', catalog: { ...(await listed), defaults: defaults && resolvedSettings(defaults) } });
  listed.catch((error) => log('Codex did not list its models', error));
  if (catalogOnly) {
    await report(
      await readDefaults(server, cwd).catch((error) => void log('Codex did not report its defaults', error)),
    );
    const refuse = () => Promise.reject(new Error('Codex was started only to list its models.'));
    const calls = { send: refuse, withdraw: refuse, interrupt: refuse, stopTask: refuse, answer: refuse };
    return { ...calls, configure: refuse, close: async () => void (await server.end()) };
  }

  const { fix, account } = await signInOf(server);
  if (fix) throw new AgentFailure('signed_out', fix);
  if (account) emit({ type: 'account', account });
  const opened = await openSession(server, context);
  if (context.sessionId && !opened.resumed) emit({ type: 'session.lost' });
  if (context.fork && opened.resumed) {
    emit({ type: 'forked' });
    emit({ type: 'session', sessionId: opened.session.thread.id });
  }
  const settings = new SessionSettings(server, context, opened);
  const threadId = opened.session.thread.id;
  connection = new CodexConnection({ context, server, translator, settings, threadId });
  await Promise.all([settings.apply(context.settings), waitForTools(server, threadId, context)]);
  // A failure to list the models has already been logged above.
  report(settings.defaults).catch(() => {});
  return connection;
}
