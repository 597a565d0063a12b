// Triggers and the check loop. Their rules are in thread/triggers.ts and thread/check.ts.
import { createHash, timingSafeEqual } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';
import type { ThreadState } from '../../thread/state.ts';
import { projectCommand } from '../../workspace/project-file.ts';
import type { Agents } from '../agents/agents.ts';
import { projectAt } from '../commands/approval.ts';
import type { Feature } from '../core/feature.ts';
import { existingFolder, requireFolder } from '../folders/folders.ts';
import { requireTrust } from '../trust/trust.ts';
import { Checks } from './checks.ts';
import { createTrigger, fileVersion, listTriggers, type TriggerParts } from './create.ts';
import { Poller } from './polls.ts';
import { type RunCheckParts, runCheck } from './run-check.ts';
import { WaitingWakes } from './waiting-wakes.ts';
import { TriggerWatcher } from './watcher.ts';
import { fired } from './wording.ts';

type Parts = TriggerParts & RunCheckParts & { agents: Agents };

export function triggersFeature(parts: Parts) {
  const { engine, gate, store, agents, commands, clock, paths, log } = parts;
  const pollFolder = path.join(paths.folder, 'polls');
  const poller = new Poller(commands, clock, pollFolder);
  const watcher = new TriggerWatcher({ ...parts, fileVersion, poll: (poll) => poller.poll(poll) });
  const checks = new Checks({ ...parts, runCheck: (...args) => runCheck(parts, ...args) });
  const wakes = new WaitingWakes(parts);
  const ending = new AbortController();
  let isServing = false;

  function follow(threadId: string, state?: ThreadState): void {
    if (!isServing) return;
    watcher.follow(threadId, state);
    checks.follow(threadId, state);
    wakes.follow(threadId, state);
  }

  async function resume(): Promise<void> {
    await rm(pollFolder, { recursive: true, force: true }).catch(() => {});
    if (ending.signal.aborted) return;
    isServing = true;
    for (const head of store.heads.leading()) {
      follow(head.id, engine.state(head.id));
      wakes.resume(head);
    }
  }

  const calls = {
    async getProjectCheck({ cwd }) {
      const { root } = await projectAt(existingFolder(cwd));
      return { command: await projectCommand(root, 'check') };
    },

    listTriggers: ({ threadId }) => ({ triggers: listTriggers(parts, threadId) }),

    createTrigger(request) {
      const { head } = engine.state(request.threadId);
      // Trust is asked for now, while the user is here, and is checked again for the wake.
      requireTrust(store, agents.get(head.agent), requireFolder(head));
      return createTrigger(parts, request);
    },

    async postToTrigger({ threadId, taskId, secret }, body = new Uint8Array()) {
      const find = () => (engine.find(threadId) ? engine.findRecord(threadId, 'task', taskId) : undefined);
      const task = find();
      const trigger = task?.trigger;
      if (!task || trigger?.on !== 'url' || !isSame(secret, path.posix.basename(trigger.url)))
        throw new AfterturnError('not_found', 'No trigger has this URL.');
      const text = firstChars(new TextDecoder().decode(body), LIMITS.reportChars);
      if (task.status === 'running')
        await gate.submit(threadId, fired({ ...task, trigger }, 'Its URL was posted to', text));
      // A sender that repeats its request gets the same answer.
      if (find()?.status === 'completed') return {};
      throw new AfterturnError('already_closed', 'This trigger was stopped, or its end date has passed.');
    },
  } satisfies Feature['calls'];

  return {
    calls,
    start: () => void resume().catch((error: unknown) => log('cannot resume the triggers', error)),
    observe({ before, state, deleted }) {
      if (deleted || before?.head !== state.head) follow(state.head.id, deleted ? undefined : state);
    },
    stop() {
      isServing = false;
      ending.abort();
      watcher.close();
      checks.close();
      wakes.close();
    },
  } satisfies Feature;
}

function isSame(given: string, secret: string): boolean {
  const digestOf = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digestOf(given), digestOf(secret));
}
