import { useEffect, useRef, useState } from 'react';
import type { Args } from '../../client/client.ts';
import { PREWARM_TIMEOUT_MS } from '../../protocol/link.ts';
import { newId } from '../composer/files.ts';
import { client } from '../connection/daemon.ts';

/** Starts the agent while the user types a new thread's first message, and starts another if `choice` changes. */
export function useWarmAgent(choice: Omit<Args<'warmAgent'>, 'id'> | undefined) {
  const id = useRef(newId());
  const [typedAt, setTypedAt] = useState(0);
  const chosen = JSON.stringify(choice);

  useEffect(() => {
    // A failure, such as an untrusted folder, is reported when the message is sent.
    if (chosen && typedAt) client.call('warmAgent', { ...JSON.parse(chosen), id: id.current }).catch(() => {});
  }, [chosen, typedAt]);

  return {
    onTyping: () => Date.now() - typedAt > PREWARM_TIMEOUT_MS / 2 && setTypedAt(Date.now()),
    /** Returns the id to create the thread with, so that the thread uses the agent that was started early. */
    takeThreadId() {
      const taken = id.current;
      id.current = newId();
      setTypedAt(0);
      return taken;
    },
  };
}
