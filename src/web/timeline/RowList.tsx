import './timeline.css';
import './turn.css';
import { elementScroll, useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { t } from '../language/text.ts';
import { useChosenHit } from '../search/chosen-hit.ts';
import { useRevealHit } from '../search/useRevealHit.ts';
import { useThread } from '../thread/context.ts';
import type { Place } from '../thread/recent.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { IconButton } from '../ui/Button.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { toggled as withToggled } from '../ui/store.ts';
import { RowView } from './RowView.tsx';
import { type Folds, type Row, RowBuilder, UNREAD_KEY } from './rows.ts';
import type { UnreadRange } from './unread.ts';
import { useKeptPlace } from './useKeptPlace.ts';
import { useStickToEnd } from './useStickToEnd.ts';

const QuoteSelection = onDemand(async () => (await import('../composer/QuoteSelection.tsx')).QuoteSelection);

const UnreadJump = onDemand(async () => (await import('./UnreadJump.tsx')).UnreadJump);
const LOAD_WITHIN_PX = 1200;
const PADDING_START_PX = 8;

/** Returns a `RowBuilder`, the state of which rows are expanded, and a function that toggles a row. */
export function useRowBuilder(place?: Place, unreadId?: string) {
  const [builder] = useState(() => new RowBuilder());
  const [toggled, setToggled] = useState<ReadonlySet<string>>(place?.toggled ?? new Set());
  useEffect(() => {
    if (place) place.toggled = toggled;
  }, [place, toggled]);
  const tasks = useThread((thread) => thread.tasks);
  const launcherIds = useMemo(() => tasks.map(({ itemId }) => itemId).join('\n'), [tasks]);
  const hitId = useChosenHit()?.itemId;
  const folds = useMemo<Folds>(
    () => ({ toggled, launchers: new Set(launcherIds.split('\n')), hitId, unreadId }),
    [toggled, launcherIds, hitId, unreadId],
  );
  const toggle = useCallback((key: string) => setToggled((keys) => withToggled(keys, key)), []);
  return { builder, folds, toggle };
}

function estimate(row?: Row): number {
  if (row?.kind === 'text')
    return 12 + row.blocks.reduce((sum, { length }) => sum + 30 + Math.min(length, 9000) / 3, 0);
  return row?.kind === 'user' ? 70 : 32;
}

interface Props {
  label: string;
  rows: Row[];
  toggle(key: string): void;
  /** It is called while the list is scrolled near its top. It is undefined if there is nothing earlier to load. */
  loadEarlier?(): void;
  /** The list scrolls to its end whenever this changes to a new value. */
  jumpOn?: unknown;
  /** The list starts at this place, and records its own there when it is removed. */
  place?: Place;
  unread?: UnreadRange;
}

/** Renders only the rows near the screen. It starts at the end and keeps the scroll position when rows change. */
export function RowList({ label, rows, toggle, loadEarlier, jumpOn, place, unread }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const heightOf = (row?: Row) => place?.heights?.get(row?.key) ?? estimate(row);
  const offsetOf = (index: number) => rows.slice(0, index).reduce((sum, row) => sum + heightOf(row), PADDING_START_PX);
  const [keptOffset] = useState(() => {
    const index = rows.findIndex(({ key }) => key === place?.anchor?.key);
    return index < 0 ? undefined : offsetOf(index) + (place?.anchor?.px ?? 0);
  });
  const { keep, adjust, toEnd, unfolding, isAway, isFollowing } = useStickToEnd(scroller, keptOffset === undefined);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => heightOf(rows[index]),
    initialOffset: () => keptOffset ?? Math.max(0, offsetOf(rows.length) - innerHeight / 2),
    overscan: 4,
    paddingStart: PADDING_START_PX,
    paddingEnd: 16,
    // This keeps the visible row in place when rows are added above. `useStickToEnd` handles following the end.
    anchorTo: 'end',
    scrollEndThreshold: Number.NEGATIVE_INFINITY,
    directDomUpdates: true,
    directDomUpdatesMode: 'position',
    scrollToFn: (...args) => adjust(() => elementScroll(...args)),
    onChange: keep,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new count changes the height before any row is measured
  useLayoutEffect(keep, [keep, rows.length]);
  const jumpedOn = useRef(jumpOn);
  useLayoutEffect(() => {
    if (jumpOn && jumpOn !== jumpedOn.current) toEnd();
    jumpedOn.current = jumpOn;
  }, [toEnd, jumpOn]);
  useKeptPlace(place, virtual, isFollowing);
  useRevealHit(scroller, rows, (index) => virtual.getOffsetForIndex(index, 'center')?.[0], unfolding);
  const isNearTop = (virtual.scrollOffset ?? 0) < LOAD_WITHIN_PX;
  useEffect(() => {
    if (isNearTop) loadEarlier?.();
  });

  return (
    <div className="row-list">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} aria-label={label} tabIndex={0} data-scrolls>
        <div ref={virtual.containerRef}>
          {virtual.getVirtualItems().map(({ index }) => {
            const { key, inContinuation, ...row } = rows[index] as Row;
            return (
              <div key={key} ref={virtual.measureElement} data-index={index} className="row column">
                <div className={`row-${row.kind} ${inContinuation ? 'in-continuation' : ''}`}>
                  <Boundary what={t('This item')} resetOn={rows[index]}>
                    <RowView id={key} toggle={toggle} {...row} />
                  </Boundary>
                </div>
              </div>
            );
          })}
        </div>
      </section>
      <QuoteSelection list={scroller} />
      {unread && (
        <UnreadJump
          key={unread.after}
          range={unread}
          scroller={scroller}
          index={rows.findLastIndex(({ key }) => key === UNREAD_KEY)}
          isDrawn={virtual.getVirtualItems().some(({ key }) => key === UNREAD_KEY)}
          offsetOf={(index) => virtual.getOffsetForIndex(index, 'start')?.[0]}
          stopFollowing={unfolding}
        />
      )}
      {isAway && (
        <IconButton look="plain" className="to-end" icon={ArrowDown} label={t('Go to the latest')} onClick={toEnd} />
      )}
    </div>
  );
}
