import { attempt } from '../ui/Toasts.tsx';

export const loadSearch = () => import('./Search.tsx');

/** With a thread, only that one is searched. */
export const showSearch = (threadId?: string) => attempt(loadSearch().then((search) => search.showSearch(threadId)));
