// The ids under which Codex echoes input. It does not deduplicate by them, so a returned message keeps its own.
const MESSAGE = 'afterturn-message:';
const NOTE = 'afterturn-note:';

export const messageClientId = (messageId: string) => MESSAGE + messageId;

/** For what the user says in answer to a request, which is no message of the thread's. */
export const noteClientId = (requestId: string) => NOTE + requestId;

export const messageIdOf = (clientId: string | null) =>
  clientId?.startsWith(MESSAGE) ? clientId.slice(MESSAGE.length) : undefined;

export const isOurs = (clientId: string) => clientId.startsWith(MESSAGE) || clientId.startsWith(NOTE);
