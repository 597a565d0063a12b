// Listens to the script that the daemon adds to the framed page. The page can forge any message, so each is only text.
import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import { flushSync } from 'react-dom';
import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';

interface Listeners {
  onPath(path: string): void;
  onPicked(element: string): void;
}

export function usePage(frame: RefObject<HTMLIFrameElement | null>, origin: string | undefined, on: Listeners) {
  const [errors, setErrors] = useState<string[]>([]);
  const [isPicking, setIsPicking] = useState(false);

  function pick(isOn: boolean): void {
    setIsPicking(isOn);
    if (origin) frame.current?.contentWindow?.postMessage({ afterturn: 'pick', isOn }, origin);
  }

  const onMessage = useEffectEvent(({ source, origin: sender, data }: MessageEvent) => {
    if (source !== frame.current?.contentWindow || sender !== origin || typeof data?.text !== 'string') return;
    const text = firstChars(data.text, LIMITS.previewTextChars);
    if (data.afterturn === 'load') {
      setErrors([]);
      if (isPicking) pick(true);
    } else if (data.afterturn === 'address' && text.startsWith('/')) on.onPath(text);
    else if (data.afterturn === 'error')
      setErrors((old) => (old.includes(text) || old.length >= LIMITS.previewErrors ? old : [...old, text]));
    else if (data.afterturn === 'cancel') pick(false);
    else if (data.afterturn === 'element' && isPicking) {
      // Rendering at once keeps a burst of messages from counting as several picks.
      flushSync(() => pick(false));
      on.onPicked(text);
    }
  });
  useEffect(() => {
    const listener = (event: MessageEvent) => onMessage(event);
    addEventListener('message', listener);
    return () => removeEventListener('message', listener);
  }, []);
  return { errors, clearErrors: () => setErrors([]), isPicking, pick };
}
