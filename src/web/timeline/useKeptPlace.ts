import type { Virtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect } from 'react';
import type { Place } from '../thread/recent.ts';
import { UNREAD_KEY } from './rows.ts';

/** Records in `place` where the list stands when it is taken off the screen. */
export function useKeptPlace(
  place: Place | undefined,
  virtual: Virtualizer<HTMLElement, Element>,
  isFollowing: () => boolean,
): void {
  useLayoutEffect(
    () => () => {
      if (!place) return;
      const offset = virtual.scrollOffset ?? 0;
      const measured = virtual.takeSnapshot();
      // The unread marker is gone at the next visit, so it cannot be the anchor.
      const top = virtual.getVirtualItems().find(({ key, end }) => end > offset && key !== UNREAD_KEY);
      place.heights = new Map([...(place.heights ?? []), ...measured.map(({ key, size }) => [key, size] as const)]);
      place.anchor = top && !isFollowing() ? { key: top.key, px: offset - top.start } : undefined;
    },
    [place, virtual, isFollowing],
  );
}
