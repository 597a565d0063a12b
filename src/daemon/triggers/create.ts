// Checks a request for a trigger, and adds the trigger to its thread.
import { randomBytes, randomUUID } from 'node:crypto';
import { lstat, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Task } from '../../protocol/records.ts';
import { zonedTime } from '../../protocol/time-zone.ts';
import type { Trigger } from '../../protocol/triggers.ts';
import { localTimeZone } from '../../system/clock.ts';
import { isInside } from '../../system/paths.ts';
import { waitingTriggers } from '../../thread/status.ts';
import { permissionOf } from '../../thread/triggers.ts';
import type { Core, Serving } from '../core/feature.ts';
import { requireFutureTime } from '../schedules/times.ts';
import { brief, shownPath } from './wording.ts';

const DAY_MS = 86_400_000;
const DEFAULT_EVERY_MS = 30_000;
const DEFAULT_WAIT_MS = 7 * DAY_MS;

export type TriggerParts = Core & { serving: Serving };
type Request = Input<'createTrigger'> & { threadId: string };
type Condition = Trigger extends infer Each ? (Each extends Trigger ? Omit<Each, 'text' | 'expiresAt'> : never) : never;

const invalid = (message: string) => new AfterturnError('invalid_input', message);

/** `agent` is set when the thread's agent asks, and not the user. */
export async function createTrigger(
  parts: TriggerParts,
  { id = randomUUID(), ...request }: Request,
  agent?: { mayRunAnything(): boolean },
): Promise<Task> {
  const { engine, gate, clock } = parts;
  const { threadId, text, at } = request;
  const stored = () => engine.findRecord(engine.state(threadId).head.id, 'task', id);
  await gate.admit(threadId, 'addTrigger', async () => {
    if (stored()) return;
    if (agent && request.file !== undefined && !agent.mayRunAnything())
      await requireInside(engine.state(threadId).head.cwd, request.file);
    const [title, condition] = await conditionOf(parts, { ...request, id });
    const expiresAt = request.expiresAt ?? Math.max(at ?? 0, clock.now()) + DEFAULT_WAIT_MS;
    if (expiresAt <= Math.max(at ?? 0, clock.now()))
      throw invalid(`The end date must be ${at ? 'after the time to wait for' : 'in the future'}.`);
    if (expiresAt > Math.max(at ?? 0, clock.now()) + LIMITS.triggerDays * DAY_MS)
      throw invalid(`A trigger waits for at most ${LIMITS.triggerDays} days. Give an earlier end date.`);
    if (listTriggers(parts).length >= LIMITS.triggers)
      throw new AfterturnError('too_large', `${LIMITS.triggers} triggers are waiting already. Stop some of them.`);
    const trigger: Trigger = { ...condition, text, expiresAt, byAgent: agent && true };
    const { head } = engine.state(threadId);
    // This also refuses an agent that has been stopped, so it is asked for every kind of trigger.
    const isConfined = agent && !agent.mayRunAnything();
    if (agent && trigger.on === 'command')
      Object.assign(trigger, isConfined ? { needsApproval: true } : { allowedBy: permissionOf(head) });
    engine.act(threadId, { type: 'addTrigger', id, title, trigger });
  });
  return stored() as Task;
}

/** The running ones, with each thread's check. */
export function listTriggers({ engine, store }: Core, onlyOf?: string): { threadId: string; task: Task }[] {
  const threadIds = onlyOf ? [onlyOf] : store.heads.leading().map(({ id }) => id);
  return threadIds.flatMap((threadId) =>
    engine.state(threadId).tasks.flatMap((task) => (task.kind === 'trigger' ? { threadId, task } : [])),
  );
}

async function conditionOf(parts: TriggerParts, request: Request & { id: string }): Promise<[string, Condition]> {
  const { threadId, id, until, everyMs, file, at, afterThreadId, url } = request;
  if ([until, file, at, afterThreadId, url].filter((given) => given !== undefined).length !== 1)
    throw invalid('Give exactly one thing to wait for: a command, a file, a time, a thread or a URL.');
  if (everyMs !== undefined && until === undefined) throw invalid('An interval applies only to a command.');

  if (until !== undefined)
    return [`When "${brief(until)}" succeeds`, { on: 'command', command: until, everyMs: everyMs ?? DEFAULT_EVERY_MS }];
  if (file !== undefined) {
    const { cwd } = parts.engine.state(threadId).head;
    const full = path.resolve(cwd, file);
    return [`When ${shownPath(cwd, full)} changes`, { on: 'file', path: full, version: await fileVersion(full) }];
  }
  if (at !== undefined) {
    requireFutureTime(at, localTimeZone());
    return [`At ${zonedTime(at, localTimeZone())}`, { on: 'time', at }];
  }
  if (afterThreadId !== undefined) {
    const other = parts.engine.find(afterThreadId);
    if (!other) throw new AfterturnError('not_found', `There is no thread ${afterThreadId} on this thread's machine.`);
    if (awaitedBy(parts, afterThreadId).has(threadId))
      throw invalid('That thread cannot finish before this one does, so the wait would never end.');
    return [`When "${brief(other.head.title)}" finishes`, { on: 'thread', threadId: afterThreadId }];
  }
  const secret = randomBytes(24).toString('base64url');
  const address = `${parts.serving.publicUrl()}/api/threads/${threadId}/triggers/${id}/${secret}`;
  return ['When its URL is posted to', { on: 'url', url: address }];
}

/** Whether a file exists and when it changes is more than a confined agent may learn outside its folder. */
async function requireInside(cwd: string, file: string): Promise<void> {
  // The file may not exist yet, so links are resolved in its nearest folder that does.
  for (let place = path.resolve(cwd, file); isInside(cwd, place); place = path.dirname(place)) {
    if (!(await lstat(place).catch(() => undefined))) continue;
    if (isInside(await realpath(cwd), await realpath(place).catch(() => ''))) return;
    break;
  }
  throw new AfterturnError(
    'forbidden',
    'You can watch only files in your own folder. Ask the user to add this trigger.',
  );
}

/** The thread, and every thread that must finish before it can. */
function awaitedBy({ engine }: Core, threadId: string): Set<string> {
  const found = new Set([threadId]);
  for (const id of found) {
    const state = engine.find(id);
    for (const task of state?.tasks ?? []) if (task.threadId) found.add(task.threadId);
    for (const { trigger } of state ? waitingTriggers(state) : [])
      if (trigger.on === 'thread') found.add(trigger.threadId);
  }
  return found;
}

/** It is stored with the trigger, so a change while the daemon is down counts too. */
export async function fileVersion(file: string): Promise<string> {
  try {
    const { mtimeMs, size } = await stat(file);
    return `${mtimeMs}:${size}`;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return 'missing';
    throw invalid(`Afterturn cannot look at ${file} (${code}). Check the path and its permissions.`);
  }
}
