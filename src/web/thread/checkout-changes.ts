import { Store } from '../ui/store.ts';

/** Counts this page's saves, discards, commits and pushes, so that views of the repository reload after each. */
export const checkoutChanges = new Store(0);

export const noteCheckoutChange = () => checkoutChanges.set(checkoutChanges.getState() + 1);
