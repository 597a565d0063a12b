// Scrolls a search hit into view. Rows are measured and unfolded asynchronously, so it repeats until they settle.
import './search.css';
import { bestPlace, folded } from '../../protocol/search-words.ts';
import { isRowOf, type Row } from '../timeline/rows.ts';
import type { ChosenHit } from './chosen-hit.ts';

const SETTLED_FRAMES = 45;
const MAX_FRAMES = 1200;
const MAX_MARKS = 200;
const USER_INPUT_EVENTS = ['wheel', 'pointerdown', 'keydown'];

export interface List {
  box: HTMLElement;
  now(): { rows: Row[]; offsetOf(index: number): number | undefined };
  stopFollowing(box: HTMLElement): void;
}

export function revealHit(list: List, hit: ChosenHit, signal: AbortSignal): void {
  const { box } = list;
  untilSettled(signal, () => {
    const { rows, offsetOf } = list.now();
    const index = rowOf(rows, hit);
    const row = box.querySelector<HTMLElement>(`.row[data-index="${index}"]`);
    list.stopFollowing(box);
    if (!row) box.scrollTop = offsetOf(index) ?? box.scrollTop;
    return row !== null && showIn(row, box, hit.words);
  });
}

/** Reveals a hit in an element that is not a row list, such as a task's output. */
export function revealHitIn(box: HTMLElement, { words }: ChosenHit, signal: AbortSignal): void {
  untilSettled(signal, () => showIn(box, box, words));
}

function untilSettled(signal: AbortSignal, show: () => boolean): void {
  if (signal.aborted) return;
  const over = new AbortController();
  for (const act of USER_INPUT_EVENTS)
    addEventListener(act, () => over.abort(), { signal: over.signal, passive: true });
  signal.addEventListener('abort', () => {
    over.abort();
    CSS.highlights?.delete('search-hit');
  });
  let stableFrames = 0;
  let frames = 0;
  (function follow() {
    if (stableFrames > SETTLED_FRAMES || frames++ > MAX_FRAMES) over.abort();
    if (over.signal.aborted) return;
    stableFrames = show() ? stableFrames + 1 : 0;
    requestAnimationFrame(follow);
  })();
}

/** Returns the index of the row that contains the hit. A long reply is split over several rows. */
function rowOf(rows: Row[], { itemId, words }: ChosenHit): number {
  const own = rows.filter(({ key }) => isRowOf(key, itemId));
  const texts = own.map((row) => (row.kind === 'text' ? folded(row.blocks.join('\n')) : ''));
  const place = Math.max(0, bestPlace(texts.join(''), words));
  let end = 0;
  const holder = texts.findIndex(({ length }) => {
    end += length;
    return end > place;
  });
  return rows.indexOf(own[Math.max(0, holder)] as Row);
}

/** Unfolds the row, marks the words and scrolls to them. Returns false while something is still unfolding. */
function showIn(row: HTMLElement, box: HTMLElement, words: string[]): boolean {
  const { text, rangeAt } = textIn(row);
  const isCut = !words.every((word) => text.includes(word));
  const fold = row.querySelector<HTMLElement>(`.step-line[aria-expanded="false"]${isCut ? ', [data-unfolds]' : ''}`);
  fold?.click();
  const marks = words.flatMap((word) => placesOf(word, text).map((place) => rangeAt(place, word.length)));
  CSS.highlights?.set('search-hit', new Highlight(...marks));
  const place = bestPlace(text, words);
  const target = place < 0 ? undefined : rangeAt(place, 1);
  // Output scrolls inside its row, so every scrolling ancestor up to `box` has to be moved.
  for (
    let outer = target?.startContainer.parentElement ?? box;
    box.contains(outer);
    outer = outer.parentElement as HTMLElement
  ) {
    const { top, left } = (target ?? row).getBoundingClientRect();
    const frame = outer.getBoundingClientRect();
    outer.scrollTop += top - frame.top - frame.height / 2.5;
    if (left > frame.right - 40) outer.scrollLeft += left - frame.left - frame.width / 2;
  }
  return !fold;
}

function placesOf(word: string, text: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(word); at >= 0 && places.length < MAX_MARKS; at = text.indexOf(word, at + word.length))
    places.push(at);
  return places;
}

/** Collects a row's text and maps offsets to DOM ranges. A word can span several nodes, as in highlighted code. */
function textIn(row: HTMLElement) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }
  const pointAt = (place: number, past: number): [Node, number] => {
    const { node, start } = nodes.findLast(({ start }) => start <= place) as (typeof nodes)[number];
    return [node, place - start + past];
  };
  return {
    text: folded(text),
    rangeAt(place: number, length: number): Range {
      const range = new Range();
      range.setStart(...pointAt(place, 0));
      range.setEnd(...pointAt(place + length - 1, 1));
      return range;
    },
  };
}
