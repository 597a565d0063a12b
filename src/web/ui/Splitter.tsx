import './splitter.css';
import { type KeyboardEvent, type PointerEvent, useLayoutEffect, useRef, useState } from 'react';
import { Stored } from './storage.ts';
import { useStore } from './store.ts';

const STEP_PX = 24;
/** Each resized pane's `flex-basis`, by name. */
const sizes = new Stored<Record<string, string | undefined>>('paneSizes', {});

interface Props {
  /** The size is remembered under this name. */
  name: string;
  label: string;
  /** Where the resized pane is. It is the handle's next or previous element. */
  pane: 'left' | 'right' | 'below';
  /** The pane keeps its share of the window when that changes, and not its size in pixels. */
  scales?: boolean;
}

/** A handle that resizes the pane next to it. The pane's own CSS gives its default size and its limits. */
export function Splitter({ name, label, pane: place, scales }: Props) {
  const handle = useRef<HTMLDivElement>(null);
  const drag = useRef<{ from: number; px: number }>(undefined);
  const size = useStore(sizes, (all) => all[name]);
  const [percent, setPercent] = useState(50);
  const isBelow = place === 'below';
  const direction = place === 'left' ? 1 : -1;
  const pane = () =>
    handle.current?.[place === 'left' ? 'previousElementSibling' : 'nextElementSibling'] as HTMLElement;
  const lengthOf = (element: HTMLElement) => (isBelow ? element.offsetHeight : element.offsetWidth);
  const wholePx = (element = pane()) => lengthOf(element.parentElement ?? element);
  const positionOf = (event: PointerEvent) => (isBelow ? event.clientY : event.clientX);
  const remember = (basis?: string) => sizes.set({ ...sizes.getState(), [name]: basis });

  useLayoutEffect(() => {
    const element = pane();
    element.style.flexBasis = size ?? '';
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the pane is the same element while the handle is mounted
  useLayoutEffect(() => {
    const element = pane();
    const resizes = new ResizeObserver(() => setPercent(Math.round((100 * lengthOf(element)) / wholePx(element)) || 0));
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      element.style.flexBasis = '';
    };
  }, []);

  function resize(wantedPx: number): void {
    // The pane is measured after its limits have applied, so that it moves back from a limit at once.
    pane().style.flexBasis = `${Math.max(0, wantedPx)}px`;
    const px = lengthOf(pane());
    pane().style.flexBasis = scales ? `${(100 * px) / wholePx()}%` : `${px}px`;
    remember(pane().style.flexBasis);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [back, forward] = isBelow ? ['ArrowUp', 'ArrowDown'] : ['ArrowLeft', 'ArrowRight'];
    const [px, step] = [lengthOf(pane()), direction * STEP_PX];
    const wanted = { [back]: px - step, [forward]: px + step, Home: 0, End: wholePx() }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || (wanted === undefined && event.key !== 'Enter')) return;
    event.preventDefault();
    if (wanted === undefined) remember(undefined);
    else resize(wanted);
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: an hr is not a control
    <div
      ref={handle}
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={isBelow ? 'horizontal' : 'vertical'}
      aria-valuenow={percent}
      onKeyDown={onKeyDown}
      onDoubleClick={() => remember(undefined)}
      onPointerDown={(event) => {
        if (event.button) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        drag.current = { from: positionOf(event), px: lengthOf(pane()) };
      }}
      onPointerMove={(event) => {
        if (drag.current) resize(drag.current.px + direction * (positionOf(event) - drag.current.from));
      }}
      onLostPointerCapture={() => {
        drag.current = undefined;
      }}
    />
  );
}
