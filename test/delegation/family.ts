// The daemon's own parts on a real store. The test speaks for the agents, so it can choose every order of events.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { LiveConfig } from '../../src/config/live.ts';
import { assembleDaemon } from '../../src/daemon/daemon.ts';
import { runTool } from '../../src/daemon/delegation/tools.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { summaryOf } from '../../src/thread/status.ts';
import { scratchFolder } from '../support/scratch.ts';

export const DIED = { code: 'agent_exited', message: 'It died.' };

/** The parent's turn `t1` is open. No runner is started. */
export async function family(settings = { mode: 'default' }, agent = 'claude') {
  const cwd = scratchFolder();
  fs.mkdirSync(path.join(cwd, '.git'));
  const paths = dataPaths(scratchFolder());
  const home = scratchFolder();
  for (const name of Object.keys(process.env))
    if (/^(CLAUDE|CODEX|GEMINI|OPENCODE|PI|XDG)_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  const daemon = assembleDaemon(paths, await LiveConfig.open(paths), () => {});
  vi.unstubAllEnvs();
  const { engine, reader } = daemon;
  const commands = [];
  engine.listen({ committed: (_, more) => commands.push(...more), urgent: () => false });
  const alerts = [];
  const publish = daemon.feed.publish.bind(daemon.feed);
  daemon.feed.publish = (entry) => {
    for (const { alert } of entry.facts ?? []) if (alert) alerts.push([entry.state.head.id, alert.kind]);
    publish(entry);
  };
  onTestFinished(() => daemon.close(true));

  function threadOf(id) {
    const run = () => engine.state(id).head.run?.id;
    const sent = () => commands.flatMap(({ threadId, command }) => (threadId === id && command.message) || []);
    const thread = {
      id,
      sent,
      lastCommand: () => commands.findLast(({ threadId }) => threadId === id).command,
      wakes: () => sent().filter(({ text }) => text.startsWith('<delegated-results>')),
      view: () => reader.thread(id),
      status: () => summaryOf(engine.state(id)).status,
      answer: (decision, message) =>
        daemon.calls.answerRequest({
          threadId: id,
          requestId: thread.view().requests[0].id,
          decision,
          message,
        }),
      isClosing: () => commands.some(({ threadId, command }) => threadId === id && command.type === 'close'),
      act: (type, more = {}) => engine.act(id, { type, ...more }),
      send: (text) => thread.act('send', { message: { id: text, text, attachments: [], whenBusy: 'queue' } }),
      hear(type, more = {}) {
        const seq = engine.ledger.cursor.seq + 1;
        engine.ingest([{ seq, at: Date.now(), threadId: id, run: run(), event: { type, ...more } }]);
        return thread;
      },
      start: (turn = 't1') => thread.hear('turn.started', { id: turn, messageIds: [sent().at(-1).id] }),
      end: (turn = 't1', status = 'completed') => thread.hear('turn.ended', { id: turn, status }),
      say: (text) => thread.hear('item.added', { item: { id: randomUUID(), kind: 'text', status: 'completed', text } }),
      finish: (text = 'report') => thread.start().say(text).end(),
      async call(name, input, callId = randomUUID()) {
        const { text, isError } = await runTool(daemon, { threadId: id }, { id: callId, name, input });
        if (isError) throw new Error(text);
        return JSON.parse(text);
      },
      async delegate(input = {}, callId = undefined) {
        return threadOf(
          (await thread.call('start_thread', { agent: 'claude', prompt: 'Work', ...input }, callId)).threadId,
        );
      },
    };
    return thread;
  }

  const parent = threadOf(randomUUID());
  engine.create({ id: parent.id, agent, cwd, settings });
  parent.send('first');
  return { parent: parent.start(), engine, cwd, home, alerts, daemon };
}
