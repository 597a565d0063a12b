import { memo, useEffect, useState } from 'react';
import { BoundedCache } from '../ui/cache.ts';

export type Line = { content: string; color?: string }[];
export interface Job {
  id: number;
  code: string;
  language: string;
}

const START_AFTER_MS = 200;
const waiting = new Map<number, (lines?: Line[]) => void>();
/** So that a block scrolled back into view is coloured at once. */
const remembered = new BoundedCache<Line[]>(100);
let worker: Promise<Worker> | undefined;
let jobs = 0;

async function startWorker(): Promise<Worker> {
  // Loading grammars takes a core for a moment, and the text itself comes first.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, START_AFTER_MS)));
  const started = new Worker(new URL('./highlighter.worker.ts', import.meta.url), { type: 'module' });
  // As when the daemon is down. A worker remembers a grammar that failed to load, so the next block gets a new one.
  const giveUp = () => {
    started.terminate();
    worker = undefined;
    for (const resolve of waiting.values()) resolve();
    waiting.clear();
  };
  started.onerror = giveUp;
  started.onmessage = ({ data }: MessageEvent<{ id: number; lines?: Line[] }>) => {
    if (!data.lines) return giveUp();
    waiting.get(data.id)?.(data.lines);
    waiting.delete(data.id);
  };
  return started;
}

async function highlight(code: string, language: string): Promise<Line[] | undefined> {
  worker ??= startWorker();
  const id = ++jobs;
  (await worker).postMessage({ id, code, language } satisfies Job);
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** The coloured lines of as much of `code` as is done so far. One job runs at a time, however fast the code grows. */
export function useHighlighted(code: string, language: string): Line[] {
  const [done, setDone] = useState(() => {
    const lines = remembered.get(`${language} ${code}`);
    return { code: lines ? code : '', lines: lines ?? [], busy: false };
  });
  useEffect(() => {
    if (done.busy || done.code === code || !language || !code) return;
    setDone({ ...done, busy: true });
    void highlight(code, language).then((lines) => {
      // Code that cannot be highlighted is still readable.
      if (!lines) return setDone({ code, lines: [], busy: false });
      remembered.delete(`${language} ${done.code}`);
      remembered.set(`${language} ${code}`, lines);
      // Lines that are already drawn keep their identity, and so are not drawn again.
      const kept = code.startsWith(`${done.code}\n`) ? done.lines : [];
      setDone({ code, lines: [...kept, ...lines.slice(kept.length)], busy: false });
    });
  }, [code, language, done]);
  return code === done.code || code.startsWith(`${done.code}\n`) ? done.lines : [];
}

export const Coloured = memo(function Coloured({ line, end }: { line: Line; end?: string }) {
  return (
    <>
      {line.map(({ content, color }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line's tokens never move
        <span key={index} style={{ color }}>
          {content}
        </span>
      ))}
      {end}
    </>
  );
});

/** With `growing`, the unfinished last line stays plain. */
export const Highlighted = memo(function Highlighted(props: { code: string; language: string; growing?: boolean }) {
  const { code, language, growing } = props;
  const whole = growing ? code.slice(0, Math.max(0, code.lastIndexOf('\n'))) : code;
  const lines = useHighlighted(whole, language.toLowerCase());
  const all = code.split('\n');
  return (
    <>
      {lines.map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines are only added at the end
        <Coloured key={index} line={line} end={index < all.length - 1 ? '\n' : ''} />
      ))}
      {all.slice(lines.length).join('\n')}
    </>
  );
});
