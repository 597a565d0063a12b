/** Begins the id of a message that only tells an agent of ended work. A user's message has a UUID. */
export const WAKE_ID = 'wake-';

export const isWake = (messageId: string) => messageId.startsWith(WAKE_ID);
