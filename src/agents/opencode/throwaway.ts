// Makes the session for a side question. OpenCode has no unsaved sessions, so the connection deletes it when it closes.
import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { LIMITS } from '../../protocol/limits.ts';
import type { AgentContext } from '../adapter.ts';
import { THROW } from './choices.ts';
import { THROWAWAY_TITLE } from './facts.ts';
import type { Frame } from './frames.ts';
import { forkSession, isOurMessage } from './history.ts';

/** A session's rules come after its mode's, and OpenCode does not offer a tool that is denied outright. */
const THROWAWAY = {
  title: THROWAWAY_TITLE,
  permission: [{ permission: '*', pattern: '*', action: 'deny' as const }],
};

export async function openThrowaway(client: OpencodeClient, { throwaway, emit, log }: AgentContext): Promise<string> {
  await deleteAbandoned(client).catch((error) => log('OpenCode did not delete an old side question', error));
  const source = throwaway?.source;
  const copy = source && (await forkSession(client, source).catch((error) => log('OpenCode could not fork', error)));
  if (!copy) return (await client.session.create(THROWAWAY, THROW)).data.id;
  await client.session.update({ sessionID: copy.id, ...THROWAWAY }, THROW).catch(async (error) => {
    await client.session.delete({ sessionID: copy.id });
    throw error;
  });
  emit({ type: 'forked' });
  return copy.id;
}

/**
 * Returns a filter that passes a session's frames from its question on. OpenCode announces a fork's messages as if they
 * were new, and those frames can arrive after its response. A copied unfinished step would pass for the answer.
 */
export function fromQuestionOn(sessionId: () => string | undefined): (frame: Frame) => boolean {
  let isAsked = false;
  return (frame) => {
    if (frame.type === 'message.updated' && frame.properties.sessionID === sessionId())
      isAsked ||= isOurMessage(frame.properties.info.id);
    return isAsked || frame.type === 'session.error';
  };
}

/** Deletes the sessions that a killed runner left. A recent one may belong to a question that is still open. */
async function deleteAbandoned(client: OpencodeClient): Promise<void> {
  const { data } = await client.session.list({ search: THROWAWAY_TITLE }, THROW);
  for (const { id: sessionID, title, time } of data)
    if (title === THROWAWAY_TITLE && time.created < Date.now() - 2 * LIMITS.questionMs)
      await client.session.delete({ sessionID }, THROW);
}
