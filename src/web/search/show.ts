import { attempt } from '../ui/Toasts.tsx';

export function showSearch(threadId?: string): void {
  attempt(import('./Search.tsx').then((search) => search.show(threadId)));
}
