import { Stored } from '../ui/storage.ts';

/** How this browser gets system notifications: by push, or from an open page if it has no push service. */
export const systemNotifications = new Stored<'push' | 'page' | undefined>('notifications', undefined);
