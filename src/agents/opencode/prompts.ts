// Turns the user's messages into calls to OpenCode.

import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { messageOf } from '../../protocol/errors.ts';
import type { OutgoingMessage } from '../../protocol/events.ts';
import type { Settings } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import type { AgentContext } from '../adapter.ts';
import { contentOf } from '../common/attachments.ts';
import { slashCommandIn } from '../common/slash-command.ts';
import { type Choices, promptSettings, THROW } from './choices.ts';
import { newMessageId } from './history.ts';
import type { Sent } from './inbox.ts';
import type { Translator } from './translator.ts';

const MAX_TITLE_CHARS = 60;

interface Session {
  context: AgentContext;
  client: OpencodeClient;
  choices: Choices;
  settings: Settings;
  translator: Translator;
}

export async function sendMessage(session: Session, message: OutgoingMessage): Promise<void> {
  const { context, client, choices, translator } = session;
  const settings = promptSettings(choices, session.settings);
  const { text, images } = await contentOf(message, context);
  const files = images.map(({ name: filename, mediaType: mime, base64 }) => ({
    type: 'file' as const,
    filename,
    mime,
    url: `data:${mime};base64,${base64}`,
  }));
  const sessionID = translator.sessionId ?? (await createSession(session, text));
  const messageID = newMessageId();
  const slash = slashCommandIn(text);

  // The call for a slash command returns only when its turn has ended, so it is not awaited.
  function track(via: Sent['via'], call: Promise<unknown>) {
    translator.inbox.sending(messageID, { id: message.id, steer: message.steer, via });
    return call.catch((error) =>
      translator.inbox.refused(`OpenCode refused the message: ${messageOf(error)}`, messageID),
    );
  }

  if (slash?.name === 'compact') {
    if (translator.inTurn)
      throw new Error('OpenCode cannot compact while it works. Send /compact when the turn has ended.');
    const last = (await client.session.get({ sessionID }, THROW)).data.model;
    if (!last) throw new Error('There is nothing to compact yet.');
    const model = settings.model ?? { providerID: last.providerID, modelID: last.id };
    void track('compact', client.session.summarize({ sessionID, ...model }, THROW));
  } else if (slash && choices.catalog.commands.some(({ name }) => name === slash.name)) {
    const model = settings.model && `${settings.model.providerID}/${settings.model.modelID}`;
    const command = { command: slash.name, arguments: slash.rest, parts: files };
    void track('command', client.session.command({ sessionID, messageID, ...settings, model, ...command }, THROW));
  } else {
    const parts = [...(text ? [{ type: 'text' as const, text }] : []), ...files];
    await track('prompt', client.session.promptAsync({ sessionID, messageID, ...settings, parts }, THROW));
  }
}

/** Each step uses the mode of the newest user message, so only a new message can change the mode of running work. */
export async function announceMode({ client, choices, settings, translator }: Session): Promise<void> {
  const { sessionId: sessionID } = translator;
  const text = `The user has switched you to the ${settings.mode ?? 'default'} mode. Carry on within it.`;
  const parts = [{ type: 'text' as const, text, synthetic: true }];
  if (sessionID)
    await client.session.prompt({ sessionID, ...promptSettings(choices, settings), parts, noReply: true }, THROW);
}

/** The session gets a title here, so that OpenCode does not spend a model call on making one. */
async function createSession({ client, context, translator }: Session, text: string): Promise<string> {
  const title = firstChars(text.trim(), MAX_TITLE_CHARS).split('\n', 1)[0] || 'Afterturn';
  const { id } = (await client.session.create({ title }, THROW)).data;
  translator.sessionId = id;
  context.emit({ type: 'session', sessionId: id });
  return id;
}
