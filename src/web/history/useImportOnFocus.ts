import { useEffect } from 'react';
import { client } from '../connection/daemon.ts';
import { toast } from '../ui/Toasts.tsx';

/** Imports work done in the agent's own terminal when the thread is opened, and whenever the window gets the focus. */
export function useImportOnFocus(threadId: string): void {
  useEffect(() => {
    const importWork = () =>
      void client.call('catchUp', { threadId }).then(
        ({ problem }) => problem && toast(problem),
        // Errors are ignored, because the page already shows when the thread or the daemon is gone.
        () => {},
      );
    importWork();
    window.addEventListener('focus', importWork);
    return () => window.removeEventListener('focus', importWork);
  }, [threadId]);
}
