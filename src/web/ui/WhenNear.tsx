import { type ReactNode, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';

interface Props {
  /** The placeholder's CSS height. Unless `isExact` is set, the measured height replaces it after the first render. */
  height: string;
  isExact?: boolean;
  startsNear?: boolean;
  /** The placeholder stays while this is set. Children that are still loading would take away its height and text. */
  isLoading?: boolean;
  /** The placeholder's text, which lets a search find a part that is not rendered. */
  text?: string;
  children: ReactNode;
}

/** Renders its children only within one screen of the visible area of the nearest `data-scrolls` box or the page. */
export function WhenNear({ height, isExact, startsNear = false, isLoading, text, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [{ isNear, drawnPx }, setState] = useState<{ isNear: boolean; drawnPx?: number }>({ isNear: startsNear });
  useEffect(() => {
    const part = box.current;
    if (!part || isLoading) return;
    const root = part.closest('[data-scrolls]');
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.at(-1)?.isIntersecting === isNear) return;
        const before = part.getBoundingClientRect();
        flushSync(() => setState({ isNear: !isNear, drawnPx: before.height }));
        // If a part above the visible area is taller than estimated, adjust the scroll so that the text does not jump.
        if (root && before.bottom <= root.getBoundingClientRect().top)
          root.scrollTop += part.getBoundingClientRect().height - before.height;
      },
      { root, rootMargin: '100% 0px' },
    );
    observer.observe(part);
    return () => observer.disconnect();
  }, [isNear, isLoading]);
  if (isNear) return <div ref={box}>{children}</div>;
  return (
    <div ref={box} className="far-part" style={{ height: (!isExact && drawnPx) || height }}>
      {text}
    </div>
  );
}
