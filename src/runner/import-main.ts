// Reads one agent's stored sessions for the daemon. It is a separate process from the runner, so that a long session
// delays no live output, and so that it can have the agent's environment, which an SDK uses to find the sessions.

import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Adapter, Importer } from '../agents/adapter.ts';
import { EventCheck } from '../agents/event-check.ts';
import { ImportWriter } from '../agents/import-writer.ts';
import { IMPORTERS } from '../agents/importers.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { messageOf } from '../protocol/errors.ts';
import type { Launch } from '../protocol/events.ts';
import type { ImportedEvent, ImporterAnswer, ImporterRequest, SessionRead } from '../protocol/imports.ts';
import { LIMITS } from '../protocol/limits.ts';
import { saveAttachment } from '../system/attachments.ts';
import { settlesWithin, systemClock } from '../system/clock.ts';
import { fileLog } from '../system/log.ts';
import { dataPaths } from '../system/paths.ts';
import { ProcessTree } from '../system/process-tree.ts';
import { agentProcess } from './agent-process.ts';
import { Outbox } from './outbox.ts';

/** Batches are small because the daemon serves no requests while it stores one. */
const MAX_BATCH_CHARS = 256 * 1024;
const CHARS_PER_EVENT = 1000;
/** Even an empty batch is sent this often, so that skipping known turns shows progress and does not look like a hang. */
const MAX_BATCH_GAP_MS = 1000;
const CLOSE_TIMEOUT_MS = 2000;

const [instance = '', dataFolder] = process.argv.slice(2);
const paths = dataPaths(dataFolder);
const log = fileLog(paths.log, 'import');
const check = new EventCheck();
let importer: Importer | undefined;
let stored: Promise<void> | undefined;
let onStored = () => {};

const answer = (frame: ImporterAnswer) => process.connected && process.send?.(frame);

/** Returns nothing if the agent is not installed. */
async function open(launch: Launch): Promise<Importer | undefined> {
  if (importer) return importer;
  const cwd = path.join(paths.agents, 'empty');
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  const place = { instance, paths, log, outbox: new Outbox(LIMITS.outboxChars) };
  const context = agentProcess({ key: 'import', launch, cwd, settings: {} }, place).context(() => {});
  const adapter = ADAPTERS.get(launch.adapter) as Adapter;
  try {
    importer = await IMPORTERS.get(launch.adapter)?.(context);
  } catch (error) {
    if ((await adapter.check(launch)).state !== 'missing') throw error;
  }
  return importer;
}

async function list(launch: Launch): Promise<void> {
  const found = (await (await open(launch))?.list()) ?? [];
  answer({
    type: 'sessions',
    sessions: found.flatMap((one) => check.repairSession(one) ?? []),
  });
}

async function read(launch: Launch, { session, threadId, known }: SessionRead): Promise<void> {
  let events: ImportedEvent[] = [];
  let chars = 0;
  let lastAt = session.updatedAt;
  let dueAt = performance.now() + MAX_BATCH_GAP_MS;

  async function flush(fraction: number): Promise<void> {
    await stored;
    stored = new Promise((resolve) => {
      onStored = resolve;
    });
    answer({ type: 'events', events, fraction });
    [events, chars, dueAt] = [[], 0, performance.now() + MAX_BATCH_GAP_MS];
  }

  const writer = new ImportWriter(
    {
      cwd: session.cwd,
      log,
      // Attachments are named by their content, so that importing one again stores no second copy.
      saveAttachment: (name, mediaType, bytes) =>
        saveAttachment(
          paths.attachments,
          threadId,
          { name, mediaType },
          bytes,
          createHash('sha256').update(bytes).digest(),
        ),
      emit(given, at) {
        const event = check.repair(given);
        if (!event) return;
        lastAt = check.repairTime(at) ?? lastAt;
        events.push({ at: lastAt, event });
        chars += CHARS_PER_EVENT + JSON.stringify(event).length;
      },
      waitForRoom: (fraction) => (chars >= MAX_BATCH_CHARS || performance.now() > dueAt ? flush(fraction) : undefined),
    },
    known,
    session.updatedAt,
  );
  const opened = await open(launch);
  if (!opened) throw new Error('The agent of this session is not installed.');
  await opened.read(session, writer);
  const outcome = writer.finish();
  await flush(1);
  answer({ type: 'read', ...outcome });
}

process.on('message', (request: ImporterRequest) => {
  if (request.type === 'more') return onStored();
  (request.type === 'list' ? list(request.launch) : read(request.launch, request)).catch((error: unknown) => {
    log(`could not ${request.type}`, error);
    answer({ type: 'failed', message: messageOf(error) });
  });
});

// This also fires when the daemon dies.
process.on('disconnect', async () => {
  await settlesWithin(systemClock, CLOSE_TIMEOUT_MS, importer?.close?.() ?? Promise.resolve());
  await new ProcessTree(instance).end();
  process.exit(0);
});
process.on('uncaughtException', (error) => log('uncaught', error));
