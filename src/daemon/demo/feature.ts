// A thread with the scripted agent in a sample project, for people who have no agent installed.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Core, Feature } from '../core/feature.ts';
import { existingFolder } from '../folders/folders.ts';

export function demoFeature({ engine, reader, paths, cleanups }: Core) {
  const calls = {
    async startDemo() {
      const { createSample, DEMO } = await import('../../agents/demo/sample.ts');
      const id = randomUUID();
      const folder = path.join(paths.demos, id.slice(0, 8));
      await cleanups.around({ kind: 'thread', threadId: id, folder }, async () => {
        const sample = path.join(folder, 'sample');
        mkdirSync(sample, { recursive: true, mode: 0o700 });
        await createSample(sample);
        engine.create({ id, agent: 'demo', cwd: existingFolder(sample), title: DEMO.title, settings: {} });
      });
      for (const text of DEMO.messages) {
        engine.act(id, { type: 'send', message: { id: randomUUID(), text, attachments: [], whenBusy: 'queue' } });
      }
      return reader.thread(id);
    },
  } satisfies Feature['calls'];
  return { calls };
}
