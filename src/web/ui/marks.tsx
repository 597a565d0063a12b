import { Fragment } from 'react';
import { fromDaemon } from '../language/daemon-text.ts';
import { Linked } from './Link.tsx';

export type Tone = 'running' | 'waiting' | 'agent' | 'good' | 'bad' | 'idle';

/** A coloured dot. Always show a word beside it, so that colour is not the only signal. */
export function Dot({ tone, pulse }: { tone: Tone; pulse?: boolean }) {
  return <span className={`dot tone-${tone} ${pulse ? 'pulse' : ''}`} />;
}

export function Status({ word, tone }: { word: string; tone: Tone }) {
  return (
    <span className={`status-word toned tone-${tone}`}>
      {tone !== 'idle' && <Dot tone={tone} />}
      {word}
    </span>
  );
}

/** Shows the error of a dialog's action. It renders nothing if there is no error. */
export function Problem({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <p role="alert" className="problem toned tone-bad">
      <Sentence text={text} />
    </p>
  );
}

export function Logo({ size }: { size: number }) {
  return <img src="/icon.svg" alt="" width={size} height={size} />;
}

/** Shows a message from the daemon. Text in backticks becomes code, and there is no other markup. */
export function Sentence({ text, hasLinks = true }: { text: string; hasLinks?: boolean }) {
  const shown = (part: string) => (hasLinks ? <Linked text={part} /> : part);
  return fromDaemon(text)
    .split(/`([^`]+)`/)
    .map((part, index) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
      <Fragment key={index}>{index % 2 ? <code>{shown(part)}</code> : shown(part)}</Fragment>
    ));
}
