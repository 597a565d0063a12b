import { Stored } from '../ui/storage.ts';

/** How this browser's system notifications come: by push, or from an open page where it has no push service. */
export const systemNotifications = new Stored<'push' | 'page' | undefined>('notifications', undefined);
