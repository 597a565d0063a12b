import { useEffect, useRef, useState } from 'react';
import type { Args } from '../../client/client.ts';
import { AHEAD_MS } from '../../protocol/link.ts';
import { newId } from '../composer/files.ts';
import { client } from '../connection/daemon.ts';

/** Starts the agent while a new thread's first message is typed, and another whenever the `choice` changes. */
export function useWarmAgent(choice: Omit<Args<'warmAgent'>, 'id'> | undefined) {
  const id = useRef(newId());
  const [typedAt, setTypedAt] = useState(0);
  const chosen = JSON.stringify(choice);

  useEffect(() => {
    // A failure, such as an untrusted folder, comes again when the message is sent.
    if (chosen && typedAt) client.call('warmAgent', { ...JSON.parse(chosen), id: id.current }).catch(() => {});
  }, [chosen, typedAt]);

  return {
    onTyping: () => Date.now() - typedAt > AHEAD_MS / 2 && setTypedAt(Date.now()),
    /** The id under which a thread finds that agent. */
    takeThreadId() {
      const taken = id.current;
      id.current = newId();
      setTypedAt(0);
      return taken;
    },
  };
}
