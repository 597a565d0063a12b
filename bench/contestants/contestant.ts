import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Plays } from '../../src/scripted/model.ts';

/** A program that runs an agent for a client, with a throwaway home and a scripted model of its own. */
export interface Contestant {
  /** Resolves on its first answer. */
  start(): Promise<void>;
  /** Ends it and its agents, and keeps its data. */
  stop(): Promise<void>;
  /** The processes that count as its own. */
  pids(): Promise<number[]>;
  /** Resolves once all is indexed for search. Absent where there is no index. */
  indexed?(): Promise<void>;
  /** A new thread, as a user who is about to type has it. Without `isTyping`, as a script has it. */
  open(how?: { isTyping: boolean }): Promise<Conversation>;
}

export interface Conversation {
  id: string;
  /** Resolves when the turn is over, with the text as it was streamed. `onText` hears how much of it has come. */
  ask(prompt: string, onText?: (chars: number) => void): Promise<string>;
  /** Tells the host what its page would when the user opens the thread. Absent where there is no page. */
  show?(): Promise<unknown>;
  /** Every reply as the store gives it back. Absent where nothing is stored. */
  stored?(): Promise<string[]>;
}

export type Entrant<Made extends Contestant = Contestant> = (plays?: Plays) => Promise<Made>;

export async function terminate(child: ChildProcess): Promise<void> {
  const exited = once(child, 'exit');
  child.kill('SIGTERM');
  await exited;
}

/** Gathers one turn's text from deltas. */
export function turnListener(onText?: (chars: number) => void) {
  let text = '';
  let end = () => {};
  return {
    whole: new Promise<string>((resolve) => {
      end = () => resolve(text);
    }),
    add(delta: string) {
      text += delta;
      onText?.(text.length);
    },
    end,
  };
}
