import { randomBytes, randomUUID } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { DEFAULT_CHECK_ROUNDS } from '../../protocol/limits.ts';
import type { Message } from '../../protocol/records.ts';
import { mediaTypeOf, saveAttachment, storedAttachment } from '../../system/attachments.ts';
import type { GatedInput } from '../../thread/admission.ts';
import { isConsent } from '../../thread/consent.ts';
import type { Agents } from '../agents/agents.ts';
import type { Caller, Core, Feature } from '../core/feature.ts';
import { rememberConsent } from '../delegation/consent.ts';
import { requireFolder } from '../folders/folders.ts';
import { agentClosed } from '../threads/agent-closed.ts';
import { withPastesInline } from './pastes.ts';
import { readPicture } from './pictures.ts';

declare module '../core/cleanups.ts' {
  interface CleanupKinds {
    /** Deletes the attachment whose id starts with `key`. */
    upload: { threadId: string; key: string };
  }
}

type Parts = Core & { agents: Agents };

export function messagesFeature({ engine, gate, agents, store, paths, cleanups }: Parts) {
  async function submit(threadId: string, input: GatedInput) {
    await gate.submit(threadId, input);
    return {};
  }

  function receipt(threadId: string, id: string) {
    return { id, state: (store.records.find(threadId, 'message', id) as Message).state };
  }

  async function changeMessage(threadId: string, input: GatedInput & { id: string }) {
    await gate.submit(threadId, input);
    return receipt(threadId, input.id);
  }

  function storedFile(threadId: string, attachmentId: string): string {
    return storedAttachment(paths.attachments, engine.state(threadId).head.id, attachmentId);
  }

  const calls = {
    warmThread: ({ threadId }) => submit(threadId, { type: 'warm' }),
    resumeQueue: ({ threadId, only }) => submit(threadId, { type: 'resumeQueue', only }),

    async sendMessage(
      { threadId, id = randomUUID(), text, attachments = [], whenBusy = 'queue', check: asked },
      _bytes?: Uint8Array,
      { automatic }: Caller = {},
    ) {
      const content = store.records.find(threadId, 'message', id)
        ? { text, attachments }
        : withPastesInline({ text, attachments }, (attachment) => storedFile(threadId, attachment.id));
      const check = asked && { command: asked.command, maxRounds: asked.rounds ?? DEFAULT_CHECK_ROUNDS };
      await gate.submit(threadId, { type: 'send', message: { id, ...content, whenBusy, check, automatic } });
      return receipt(threadId, id);
    },

    sendMessageNow: ({ threadId, messageId: id, whenBusy = 'steer' }) =>
      changeMessage(threadId, { type: 'sendNow', id, whenBusy }),

    updateMessage({ threadId, messageId: id, text, index, editing }) {
      if ([text, index, editing].every((given) => given === undefined))
        throw new AfterturnError('invalid_input', 'Give the message a new text, or a new index in the queue.');
      return changeMessage(threadId, { type: 'updateMessage', id, text, index, editing });
    },

    withdrawMessage: ({ threadId, messageId: id }) => changeMessage(threadId, { type: 'withdrawMessage', id }),
    restoreMessage: ({ threadId, messageId: id }) => changeMessage(threadId, { type: 'restoreMessage', id }),

    async uploadAttachment({ threadId, name, mediaType }, bytes = new Uint8Array()) {
      const about = { name, mediaType: await mediaTypeOf(bytes, mediaType) };
      const [{ id }, key] = [engine.state(threadId).head, randomBytes(8)];
      const cleanup = { kind: 'upload', threadId: id, key: key.toString('hex') } as const;
      const save = () => saveAttachment(paths.attachments, id, about, bytes, key);
      return cleanups.around(cleanup, save, { harmsFinishedWork: true });
    },
    getAttachment: ({ threadId, attachmentId }) => readFile(storedFile(threadId, attachmentId)),
    getPicture: ({ threadId, path }) => readPicture(requireFolder(engine.state(threadId).head), path),

    async stop({ threadId, scope, turnId }) {
      if (scope !== 'agent')
        return submit(threadId, scope === 'all' ? { type: 'stopEverything' } : { type: 'stop', turnId });
      await submit(threadId, { type: 'stopEverything', onlyAgent: true });
      await agentClosed(engine, threadId);
      return {};
    },

    stopTask({ threadId, taskId }) {
      const { head, tasks } = engine.state(threadId);
      const { label, capabilities } = agents.get(head.agent).info;
      const isHosts = store.records.find(threadId, 'task', taskId)?.kind === 'trigger';
      if (!capabilities.stopTask && !isHosts && !tasks.some((task) => task.threadId === taskId))
        throw new AfterturnError('unsupported', `${label} cannot stop one task alone. Use Stop everything.`);
      return submit(threadId, { type: 'stopTask', id: taskId });
    },

    async answerRequest({ threadId, requestId: id, ...answer }) {
      const { head, requests } = engine.state(threadId);
      const consent = isConsent(id) && requests.find((open) => open.id === id);
      await gate.submit(threadId, { type: 'answer', id, answer });
      if (consent && answer.decision === 'allow_always') rememberConsent(store, head, consent);
      return {};
    },
  } satisfies Feature['calls'];

  async function deleteUpload({ threadId, key }: { threadId: string; key: string }): Promise<void> {
    const folder = join(paths.attachments, threadId);
    const name = (await readdir(folder).catch((): string[] => [])).find((each) => each.startsWith(key));
    if (name) await rm(join(folder, name));
  }

  return { calls, cleanups: { upload: deleteUpload } } satisfies Feature;
}
