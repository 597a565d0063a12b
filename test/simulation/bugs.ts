// Bugs that the simulation must catch. Each exists only in a bundle made for its test.
import type { Bug } from './bundle.ts';

const bug = (file: string, replace: string, by: string, caughtAs: RegExp): Bug & { caughtAs: RegExp } => ({
  file: `src/${file}.ts`,
  replace,
  with: by,
  caughtAs,
});

export const BUGS = {
  'a continuation is buffered until it ends': bug(
    'daemon/core/feed',
    'if (followers && (summary || changes.length)) {',
    `if (state.turn?.origin === 'agent') (this.buffered ??= {})[id] = [...(this.buffered[id] ?? []), ...changes];
     else if (followers && (summary || changes.length)) {
       changes = [...(this.buffered?.[id]?.splice(0) ?? []), ...changes];`,
    /^a client's view/,
  ),
  'a hold blocks a continuation': bug(
    'thread/turns',
    "if (draft.find('turn', id)) return;",
    "if (draft.find('turn', id) || (!messageIds.length && draft.state.queue[0]?.state === 'held')) return;",
    /^turns/,
  ),
  "a task's end between turns is dropped": bug(
    'thread/agent-events',
    'return endTask(draft, event.id, event);',
    'return draft.state.turn && endTask(draft, event.id, event);',
    /^tasks/,
  ),
  'a continuation is filed under the message that was sent last': bug(
    'thread/agent-events',
    'startTurn(draft, event.id, event.messageIds,',
    "startTurn(draft, event.id, draft.state.queue.filter(({ state }) => state === 'sent').map(({ id }) => id),",
    /^turns|share a turn/,
  ),
  'the runner holds events back for a second': bug(
    'runner/runner',
    'clock.after(0, () => {',
    'clock.after(1000, () => {',
    /is late/,
  ),
  'streamed text is acknowledged before it is stored': bug(
    'daemon/core/engine',
    'if (committed) this.#listener',
    'if (true) this.#listener',
    /^(turns|tasks).*\.(text|output)/,
  ),
  'commands that a crash left unsent stay so': bug(
    'daemon/runner/link',
    'store.commandsAfter(hello.lastCommand)',
    'hello.lastCommand ? [] : store.commandsAfter(0)',
    /never settled|obeys Stop/,
  ),
  'a command that comes again is carried out again': bug(
    'daemon/runner/link',
    'this.#connection.send(this.#frameOf(command));',
    "for (const type of ['command', 'urgent']) if (type === 'command' || command.command.type === 'send') this.#connection.send({ ...this.#frameOf(command), type });",
    /share a turn|^turns/,
  ),
  'a saved outbox is ignored': bug(
    'daemon/runner/link',
    'engine.ingest(await host.end(runner));',
    'await host.end(runner);',
    /^turns|^tasks/,
  ),
  'a turn whose end cannot be stored stays open': bug(
    'daemon/core/engine',
    "if (event.type === 'turn.ended') return",
    'if (false) return',
    /^turns/,
  ),
  'an event that cannot be stored holds up those behind it': bug(
    'daemon/core/engine',
    'for (const numbered of events) this.#takeAlone(numbered);',
    "throw new AfterturnError('bad_store', 'Refused.');",
    /is late|never settled/,
  ),
  'a fork misses what ends while it is made': bug(
    'store/branch-store',
    'last = rows.at(-1);',
    'last = undefined;',
    /^tasks/,
  ),
  'a fork overlooks a rewind of its original': bug(
    'daemon/fork/fork',
    'lastSeq() !== seq',
    'false',
    /without its last turn/,
  ),
  'a delegated thread wakes nobody': bug(
    'thread/delegation',
    'scheduleWake(draft, [{ id, delegated: true }]);',
    ';',
    /never woken/,
  ),
  'a delegated thread that is stopped runs on in its parent': bug(
    'thread/delegation',
    "if (status !== 'running') endTask",
    "if (status === 'completed' || status === 'failed') endTask",
    /shows as running/,
  ),
  "a trigger's wake is lost when the agent exits before taking it up": bug(
    'thread/wake',
    'scheduleWake(draft, wake.reasons);',
    'if (wake.reasons.every(isDelegated)) scheduleWake(draft, wake.reasons);',
    /never woken for trigger/,
  ),
  "a trigger's wake is lost when the daemon stops its agents": bug(
    'thread/wake',
    'draft.world.isShuttingDown && ',
    'false && ',
    /never woken for trigger/,
  ),
  'a trigger wakes the agent again when its process exits during that turn': bug(
    'thread/wake',
    'if (!wake || !isWakeSent(draft.head)) return;',
    'if (!wake || wake.stopped) return;',
    /woken twice for trigger/,
  ),
  "a trigger's wake is lost when the agent is ended for a rewind": bug(
    'thread/wake',
    'if (isWakeDue(draft.head)) draft.edit({ wakesHeld: true });',
    'stopWake(draft);',
    /never woken for trigger/,
  ),
  'a held wake waits for ever for a rewind that does not come': bug(
    'daemon/triggers/waiting-wakes',
    '() => this.#send(threadId)',
    '() => {}',
    /^never settled/,
  ),
  'a wake is repeated after a crash as if it were new': bug(
    'thread/process',
    '  doubtSentWake(draft);',
    '',
    /read again as if it were new/,
  ),
  'a check that a restart cuts off is not run again': bug(
    'daemon/triggers/checks',
    'if (!check || runId === undefined) return;',
    `if (runId === undefined) (this.seen ??= new Set()).add(threadId);
     if (runId === undefined || !this.seen?.has(threadId)) return;`,
    /^never settled/,
  ),
  'a restart forgets the merge queue': bug(
    'daemon/merge/queue',
    "parts.store.getMeta('merges') ?? []",
    '[]',
    /^never settled/,
  ),
  'two merges into one base run at once': bug(
    'daemon/merge/queue',
    'running && (lane === job.lane || running.root === root)',
    'false',
    /beside another merge/,
  ),
  'a merge that is cancelled too late shows as cancelled': bug(
    'daemon/merge/queue',
    "if ('done' in outcome) return this.#end",
    "if ('done' in outcome && !job.isCancelled) return this.#end",
    /its base says otherwise/,
  ),
  'a wake is sent past the limit': bug(
    'thread/queue',
    ' || pauseAtLimit(draft)) return;',
    ') return;',
    /past its limit/,
  ),
  'a pause loses the wakes that wait': bug(
    'thread/unattended',
    "resumeQueue(draft, 'limit');",
    "resumeQueue(draft, 'limit'); draft.edit({ pendingWakes: undefined });",
    /never woken for trigger/,
  ),
  'Stop does not hold the queue': bug(
    'thread/stop',
    'holdQueue(draft, STOPPED);\n  askToCancel',
    'askToCancel',
    /past a Stop/,
  ),
  'a client that missed a removal is caught up by changes': bug(
    'daemon/core/reader',
    'cursor >= resetRev && ',
    '',
    /^a client's view/,
  ),
  'a power cut can take the record of a runner': bug(
    'daemon/core/engine',
    "runner, seq: 0 };\n    this.#apply(batch, 'synced');",
    "runner, seq: 0 };\n    this.#apply(batch, 'now');",
    /unasked/,
  ),
  'time without a daemon counts against an agent that was stopped': bug(
    'thread/deadlines',
    'Math.max(head.stop.at, listeningSince)',
    'head.stop.at',
    /obeys Stop/,
  ),
  'a full disk drops the link': bug(
    'daemon/runner/connection',
    'clock.after(RETRY_MS, () => this.#ingest());',
    "clock.after(RETRY_MS, () => { this.#phase = 'open'; this.disconnect('closed'); }); this.#phase = 'connecting';",
    /Stop everything was refused/,
  ),
  'an agent is released before the runner has looked for what it left running': bug(
    'runner/keeping',
    'if (mayRest) this.#report(',
    'if (false) this.#report(',
    /was released with its/,
  ),
  'an upgrade releases an agent that holds work': bug(
    'thread/release',
    'isRunnerOutdated && holdsNothingKnown',
    'isRunnerOutdated',
    /was released with its/,
  ),
  'a runner that hangs goes unnoticed': bug(
    'daemon/runner/connection',
    "() => this.disconnect('hung')",
    '() => {}',
    /^never settled/,
  ),
};
