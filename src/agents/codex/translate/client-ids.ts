// Codex echoes input with these ids. It does not deduplicate by id, so a returned message can be resent with its id.
const MESSAGE = 'afterturn-message:';
const NOTE = 'afterturn-note:';

export const messageClientId = (messageId: string) => MESSAGE + messageId;

/** The id for a note that the user adds to an answer. A note is not one of the thread's messages. */
export const noteClientId = (requestId: string) => NOTE + requestId;

export const messageIdOf = (clientId: string | null) =>
  clientId?.startsWith(MESSAGE) ? clientId.slice(MESSAGE.length) : undefined;

export const isOurs = (clientId: string) => clientId.startsWith(MESSAGE) || clientId.startsWith(NOTE);
