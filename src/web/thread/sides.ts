// Two threads can be on screen. Code that reaches outside its own component finds the right one with these functions.
import { activeThread, useShownThreads } from '../shell/routes.ts';
import { isTouchScreen, useIsVeryWide, useIsWide } from '../ui/hooks.ts';

/** Returns the thread that an event is meant for: the one that it happened in, or else the active one. */
export function threadAt(target: EventTarget | null): string | undefined {
  const side = target instanceof Element ? target.closest<HTMLElement>('[data-thread]') : null;
  return side?.dataset.thread ?? activeThread();
}

/** Moves the focus to a thread's composer. On a touch screen it does not, as the keyboard would cover the thread. */
export function focusComposer(threadId: string): void {
  if (isTouchScreen()) return;
  document.querySelector<HTMLElement>(`[data-thread="${CSS.escape(threadId)}"] .composer > textarea`)?.focus();
}

/** Whether a side pane has room beside its thread. If not, it covers the thread. */
export function useIsPaneBeside(): boolean {
  const [isWide, isVeryWide] = [useIsWide(), useIsVeryWide()];
  return useShownThreads().length > 1 ? isVeryWide : isWide;
}
