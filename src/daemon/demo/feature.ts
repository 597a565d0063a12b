// A thread with the scripted agent in a sample project, for people who have no agent installed.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { approveTyped } from '../commands/approval.ts';
import type { Calls, Core, Feature } from '../core/feature.ts';

type Parts = Core & { calls: Pick<Calls, 'createThread' | 'sendMessage'> };

export function demoFeature({ store, reader, paths, cleanups, calls: others }: Parts) {
  const calls = {
    async startDemo() {
      const { createSample, DEMO } = await import('../../agents/demo/sample.ts');
      const id = randomUUID();
      const folder = path.join(paths.demos, id.slice(0, 8));
      await cleanups.around({ kind: 'thread', threadId: id, folder }, async () => {
        const sample = path.join(folder, 'sample');
        mkdirSync(sample, { recursive: true, mode: 0o700 });
        const branch = (await createSample(sample)) ? 'fix-lost-cent' : undefined;
        // The sample's commands are Afterturn's own, so the user is not asked to approve them.
        for (const name of ['run', 'check'] as const) await approveTyped(store, sample, name, DEMO[name]);
        await others.createThread({ id, agent: 'demo', cwd: sample, title: DEMO.title, worktree: !!branch, branch });
      });
      for (const [at, text] of DEMO.messages.entries()) {
        const check = at === 0 ? { command: DEMO.check } : undefined;
        await others.sendMessage({ threadId: id, text, check, whenBusy: 'queue' });
      }
      return reader.thread(id);
    },
  } satisfies Feature['calls'];
  return { calls };
}
