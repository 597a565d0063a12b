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
/** The cache lets a block that is scrolled back into view show its colours at once. */
const remembered = new BoundedCache<Line[]>(100);
let worker: Promise<Worker> | undefined;
let jobs = 0;

async function startWorker(): Promise<Worker> {
  // Loading grammars keeps a core busy for a moment, so let the plain text appear first.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, START_AFTER_MS)));
  const started = new Worker(new URL('./highlighter.worker.ts', import.meta.url), { type: 'module' });
  // Loading fails while the daemon is down. A worker caches a failed import, so the next block gets a new worker.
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

/** Returns the lines of `code` that are highlighted so far. Only one job runs at a time, however fast it grows. */
export function useHighlighted(code: string, language: string): Line[] {
  const [done, setDone] = useState(() => {
    const lines = remembered.get(`${language} ${code}`);
    return { code: lines ? code : '', lines: lines ?? [], busy: false };
  });
  useEffect(() => {
    if (done.busy || done.code === code || !language || !code) return;
    setDone({ ...done, busy: true });
    void highlight(code, language).then((lines) => {
      // If highlighting fails, the code is shown as plain text.
      if (!lines) return setDone({ code, lines: [], busy: false });
      remembered.delete(`${language} ${done.code}`);
      remembered.set(`${language} ${code}`, lines);
      // Reuse the line objects that are already rendered, so that React skips them.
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

/** Shows highlighted code. While it is `growing`, the unfinished last line stays plain. */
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
