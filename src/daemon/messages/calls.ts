import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Message } from '../../protocol/records.ts';
import { mediaTypeOf, saveAttachment, storedAttachment } from '../../system/attachments.ts';
import { isConsent } from '../../thread/consent.ts';
import type { ThreadInput } from '../../thread/transition.ts';
import type { Calls } from '../core/calls.ts';
import { withCleanup } from '../core/cleanups.ts';
import type { Daemon } from '../daemon.ts';
import { rememberConsent } from '../delegation/consent.ts';
import { requireFolder } from '../folders/folders.ts';
import { caughtUp, requireCaughtUp } from '../import/catch-up.ts';
import { requireTrust } from '../trust/trust.ts';
import { readPicture } from './pictures.ts';

export function steeringCalls(daemon: Daemon) {
  const { engine, agents, store, paths, workspaces, scheduler } = daemon;

  function act(threadId: string, input: ThreadInput) {
    engine.act(threadId, input);
    return {};
  }

  function actMaybeStarting(threadId: string, input: ThreadInput) {
    const { head, turn } = engine.state(threadId);
    // An agent that is at work can still be told things when its folder is gone.
    if (!turn) requireFolder(head);
    if (existsSync(head.cwd)) requireTrust(store, agents.get(head.agent), head.cwd);
    return act(threadId, input);
  }

  function receipt(threadId: string, id: string) {
    return { id, state: (store.records.find(threadId, 'message', id) as Message).state };
  }

  function onMessage(threadId: string, id: string, change: () => void) {
    return workspaces.inOrder(threadId, () => {
      change();
      return receipt(threadId, id);
    });
  }

  function storedFile(threadId: string, attachmentId: string): string {
    return storedAttachment(paths.attachments, engine.state(threadId).head.id, attachmentId);
  }

  return {
    warmThread: ({ threadId }) => actMaybeStarting(threadId, { type: 'warm' }),
    async resumeQueue({ threadId, only }) {
      await requireCaughtUp(daemon, threadId);
      return workspaces.inOrder(threadId, () => actMaybeStarting(threadId, { type: 'resumeQueue', only }));
    },

    async sendMessage({ threadId, id = randomUUID(), text, attachments = [], whenBusy = 'queue' }) {
      await requireCaughtUp(daemon, threadId);
      const snapshot = workspaces.beforeMessage(threadId);
      if (snapshot) await snapshot;
      if (store.records.find(threadId, 'message', id)) return receipt(threadId, id);
      for (const attachment of attachments) storedFile(threadId, attachment.id);
      actMaybeStarting(threadId, { type: 'send', message: { id, text, attachments, whenBusy } });
      return receipt(threadId, id);
    },

    async sendMessageNow({ threadId, messageId: id, whenBusy = 'steer' }) {
      await requireCaughtUp(daemon, threadId);
      return onMessage(threadId, id, () => actMaybeStarting(threadId, { type: 'sendNow', id, whenBusy }));
    },

    updateMessage({ threadId, messageId: id, text, index, editing }) {
      if ([text, index, editing].every((given) => given === undefined))
        throw new AfterturnError('invalid_input', 'Give the message a new text, or a new index in the queue.');
      return onMessage(threadId, id, () => act(threadId, { type: 'updateMessage', id, text, index, editing }));
    },

    withdrawMessage: ({ threadId, messageId: id }) =>
      onMessage(threadId, id, () => act(threadId, { type: 'withdrawMessage', id })),

    async restoreMessage({ threadId, messageId: id }) {
      await requireCaughtUp(daemon, threadId);
      return onMessage(threadId, id, () => actMaybeStarting(threadId, { type: 'restoreMessage', id }));
    },

    async uploadAttachment({ threadId, name, mediaType }, bytes) {
      const about = { name, mediaType: await mediaTypeOf(bytes, mediaType) };
      const [{ id }, key] = [engine.state(threadId).head, randomBytes(8)];
      return withCleanup(daemon, { kind: 'upload', threadId: id, key: key.toString('hex') }, () =>
        saveAttachment(paths.attachments, id, about, bytes, key),
      );
    },
    getAttachment: ({ threadId, attachmentId }) => readFile(storedFile(threadId, attachmentId)),
    getPicture: ({ threadId, path }) => readPicture(requireFolder(engine.state(threadId).head), path),

    async stop({ threadId, scope, turnId }) {
      // Behind a message that waits for that.
      await caughtUp(threadId);
      await workspaces.inOrder(threadId, () => {
        act(threadId, scope === 'all' ? { type: 'stopEverything' } : { type: 'stop', turnId });
        if (scope === 'all') scheduler.pauseAll(threadId);
      });
      await workspaces.setups.stop(threadId);
      return {};
    },

    stopTask({ threadId, taskId }) {
      const { head, tasks } = engine.state(threadId);
      const { label, capabilities } = agents.get(head.agent).info;
      if (!capabilities.stopTask && !tasks.some((task) => task.threadId === taskId))
        throw new AfterturnError('unsupported', `${label} cannot stop one task alone. Use Stop everything.`);
      return act(threadId, { type: 'stopTask', id: taskId });
    },

    async answerRequest({ threadId, requestId: id, ...answer }) {
      await workspaces.beforeAnswer(threadId);
      const { head, requests } = engine.state(threadId);
      const consent = isConsent(id) && answer.decision !== 'deny' && requests.find((open) => open.id === id);
      if (!consent) return act(threadId, { type: 'answer', id, answer });
      actMaybeStarting(threadId, { type: 'answer', id, answer });
      if (answer.decision === 'allow_always') rememberConsent(store, head, consent);
      return {};
    },
  } satisfies Partial<Calls>;
}
