// Up and Down go through earlier prompts, as in a shell. This decides whether a key is meant for that.
import { type KeyboardEvent, useRef } from 'react';
import { isPressed, KEYS } from '../commands/keys.ts';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { asideOf } from './drafts.ts';
import type { RecallWalk } from './recall-walk.ts';

/** Whether the text takes one row of the field, without wrapping. */
function fitsOneRow(field: HTMLTextAreaElement, text: string): boolean {
  const { fontSize, fontFamily, paddingLeft } = getComputedStyle(field);
  const ruler = document.createElement('canvas').getContext('2d');
  if (!ruler || text.includes('\n')) return false;
  ruler.font = `${fontSize} ${fontFamily}`;
  return ruler.measureText(text).width <= field.clientWidth - 2 * Number.parseFloat(paddingLeft);
}

/** Whether the caret has no row to move to. */
function isAtEdge(field: HTMLTextAreaElement, isUp: boolean): boolean {
  const { value, selectionEnd: caret } = field;
  if (!isUp) return caret === value.length || fitsOneRow(field, value.slice(value.lastIndexOf('\n', caret - 1) + 1));
  // The word at the caret counts, because it wraps as a whole.
  return caret === 0 || fitsOneRow(field, value.slice(0, caret) + /^\S*/.exec(value.slice(caret))?.[0]);
}

export function useRecall(draftKey: string) {
  const aside = asideOf(draftKey);
  const { draft, recalled } = useStore(aside);
  const walk = useRef<{ draftKey: string; loaded: Promise<RecallWalk> }>(undefined);
  /** The keys that still wait for the prompts. */
  const open = useRef(0);

  function withWalk(use: (walk: RecallWalk) => unknown): void {
    if (walk.current?.draftKey !== draftKey)
      walk.current = {
        draftKey,
        loaded: import('./recall-walk.ts').then(({ RecallWalk }) => new RecallWalk(draftKey)),
      };
    walk.current.loaded.catch(() => {
      walk.current = undefined;
    });
    open.current++;
    attempt(walk.current.loaded.then(use).finally(() => open.current--));
  }

  /** Returns true if the key was used. */
  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): boolean {
    const { nativeEvent, currentTarget: field } = event;
    const isUp = isPressed(nativeEvent, KEYS.recall);
    const isWalking = draft !== undefined || open.current > 0;
    if (!isUp && !(isWalking && isPressed(nativeEvent, 'ArrowDown'))) return false;
    const isUntouched = field.value === recalled && field.selectionStart === field.value.length;
    // A key that is held down to get through the lines of a text stops at the last one.
    const wouldMoveCaret = event.repeat || field.selectionStart !== field.selectionEnd || !isAtEdge(field, isUp);
    if (!isUntouched && wouldMoveCaret) return false;
    event.preventDefault();
    withWalk((loaded) => loaded.step(isUp ? 1 : -1));
    return true;
  }

  return {
    onKeyDown,
    hasDraftAside: !!draft,
    backToDraft: () => withWalk((loaded) => loaded.backToDraft()),
    /** An edited prompt becomes the draft, if there is none to go back to. */
    onEdit: () => draft === '' && aside.set({ edited: aside.getState().edited }),
  };
}
