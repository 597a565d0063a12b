import { useEffect } from 'react';
import { client } from '../connection/daemon.ts';
import { toast } from '../ui/Toasts.tsx';

/** What was done in the agent's own terminal comes in when the thread is opened, and when the user comes back to it. */
export function useImportOnFocus(threadId: string): void {
  useEffect(() => {
    const importWork = () =>
      void client.call('catchUp', { threadId }).then(
        ({ problem }) => problem && toast(problem),
        // The page says so itself when the thread or its daemon is gone.
        () => {},
      );
    importWork();
    window.addEventListener('focus', importWork);
    return () => window.removeEventListener('focus', importWork);
  }, [threadId]);
}
