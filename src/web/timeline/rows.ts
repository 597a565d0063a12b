// Converts turns and items into one flat list of rows, each small enough to render at once.

import { isAfterEnd } from '../../client/after-end.ts';
import { definitionsIn } from '../../protocol/markdown/parse.ts';
import type { Item, ItemOf, ItemPage, Turn } from '../../protocol/records.ts';
import { BlockSplitter, inParts } from '../markdown/blocks.ts';

export type Step = ItemOf<'tool' | 'reasoning'>;
export type Owner = { turnId: string } | { taskId: string };
export type ShownMessage = Pick<ItemOf<'user'>, 'id' | 'text' | 'attachments'>;

export type Row = { key: string; inContinuation?: boolean } & (
  | { kind: 'wake'; turn: Turn }
  | { kind: 'earlier'; owner: Owner; loaded: number }
  | { kind: 'gap'; after: number; before: number }
  | { kind: 'unread' }
  | { kind: 'user'; message: ShownMessage; note?: 'sending' | 'steered' }
  | { kind: 'text'; blocks: string[]; definitions: string; growing: boolean }
  | { kind: 'work'; steps: Step[]; open: boolean; live: boolean }
  | { kind: 'step'; step: Step; open: boolean }
  | { kind: 'plan'; item: ItemOf<'plan'> }
  | { kind: 'notice'; item: ItemOf<'notice'> }
  | { kind: 'end'; turn: Turn }
  | { kind: 'working'; since?: number }
);

export interface Folds {
  /** The keys of the rows that the user has toggled from their default open or closed state. */
  toggled: ReadonlySet<string>;
  /** Ids of the tool calls that began a task. */
  launchers: ReadonlySet<string>;
  /** The id of the item with the chosen search hit, which stays visible even in a collapsed group. */
  hitId?: string;
  /** The id of the turn or item that the unread marker stands before. */
  unreadId?: string;
}

export const UNREAD_KEY = 'unread';
const LIVE_STEPS = 3;
const DIFFS_OPEN_PER_TURN = 2;
const SMALL_DIFF_CHARS = 1500;

export const isRowOf = (key: string, itemId: string) => key === itemId || key.startsWith(`${itemId} `);
const isStep = (item: Item): item is Step => item.kind === 'tool' || item.kind === 'reasoning';

/** Builds rows and caches them, so that a change rebuilds only the turn that contains it. */
export class RowBuilder {
  /** The splitters of the replies that are still streaming, by item id. */
  readonly #splitters = new Map<string, BlockSplitter>();
  readonly #texts = new WeakMap<Item, Row[]>();
  readonly #built = new WeakMap<Turn, { folds: Folds; rows: Row[] }>();

  ofTurn(turn: Turn, folds: Folds): Row[] {
    const built = this.#built.get(turn);
    if (built?.folds === folds) return built.rows;
    const isLive = turn.status === 'running';
    const later = turn.items.filter((item) => isAfterEnd(turn, item));
    const items = later.length ? turn.items.filter((item) => !later.includes(item)) : turn.items;
    const rows = this.ofItems({ ...turn, items }, { turnId: turn.id }, isLive, folds);
    if (turn.origin === 'agent') rows.unshift({ kind: 'wake', key: `wake ${turn.id}`, turn });
    else if (rows[0]?.kind === 'user') rows[0].note = undefined;
    // The "working" and "end" rows share a key, so that nothing moves when the turn ends.
    const key = `end ${turn.id}`;
    rows.push(isLive ? { kind: 'working', key, since: turn.startedAt } : { kind: 'end', key, turn });
    if (turn.origin === 'agent') for (const row of rows) row.inContinuation = true;
    if (turn.id === folds.unreadId) rows.unshift({ kind: 'unread', key: UNREAD_KEY });
    for (const item of later) {
      if (item.id === folds.unreadId) rows.push({ kind: 'unread', key: UNREAD_KEY });
      if (item.kind === 'notice') rows.push({ kind: 'notice', key: item.id, item });
    }
    this.#built.set(turn, { folds, rows });
    return rows;
  }

  ofItems({ items, hasEarlierItems }: ItemPage, owner: Owner, isLive: boolean, folds: Folds): Row[] {
    const rows: Row[] = [];
    if (hasEarlierItems)
      rows.push({ kind: 'earlier', key: `earlier ${JSON.stringify(owner)}`, owner, loaded: items.length });
    const openDiffs = new Set<Item>(items.filter(isSmallEdit).slice(0, DIFFS_OPEN_PER_TURN));
    let steps: Step[] = [];
    const closeWork = (live: boolean) => {
      addWork(rows, steps, live, folds, openDiffs);
      steps = [];
    };
    for (const item of items) {
      if (item.id === folds.unreadId) {
        closeWork(false);
        rows.push({ kind: 'unread', key: UNREAD_KEY });
      }
      if (isStep(item)) steps.push(item);
      else if (item.kind !== 'text' || /\S/.test(item.text)) {
        closeWork(false);
        rows.push(...this.#ofItem(item, owner));
      }
    }
    closeWork(isLive);
    return rows;
  }

  #ofItem(item: Exclude<Item, Step>, owner: Owner): Row[] {
    const key = item.id;
    switch (item.kind) {
      case 'text':
        return this.#ofText(item);
      case 'user':
        return [{ kind: 'user', key, message: item, note: 'turnId' in owner ? 'steered' : undefined }];
      case 'plan':
        return [{ kind: 'plan', key, item }];
      case 'notice':
        return [{ kind: 'notice', key, item }];
    }
  }

  /** A long reply takes several rows, so that only its visible part is in the page. */
  #ofText(item: ItemOf<'text'>): Row[] {
    const built = this.#texts.get(item);
    if (built) return built;
    const { id, text, status } = item;
    const splitter = this.#splitters.get(id) ?? new BlockSplitter();
    if (status === 'running') this.#splitters.set(id, splitter);
    else this.#splitters.delete(id);
    const all = splitter.split(text, status === 'running');
    const definitions = definitionsIn(all);
    const rows = inParts(all).map((blocks, at, { length }): Row => {
      const growing = at === length - 1 && status === 'running';
      return { kind: 'text', key: `${id} ${at}`, blocks, definitions, growing };
    });
    this.#texts.set(item, rows);
    return rows;
  }
}

function isSmallEdit(item: Item): boolean {
  const diffs = item.kind === 'tool' && item.status === 'completed' ? item.diffs : undefined;
  return diffs?.length === 1 && (diffs[0]?.patch.length ?? 0) < SMALL_DIFF_CHARS;
}

/** Collapses a run of steps into one row. Steps with a diff, a task, an image or a user's decision stay visible. */
function addWork(
  rows: Row[],
  steps: Step[],
  live: boolean,
  { toggled, launchers, hitId }: Folds,
  openDiffs: Set<Item>,
) {
  const staysVisible = (step: Step) =>
    launchers.has(step.id) || (step.kind === 'tool' && !!(step.diffs?.length || step.images?.length || step.decision));
  // An expanded group keeps its key, and so stays open, when earlier steps are loaded into it.
  // not translated: a key
  const key = `work ${(steps.find(({ id }) => toggled.has(`work ${id}`)) ?? steps[0])?.id}`;
  const folds = steps.length > 1 && !steps.every(staysVisible);
  const open = !folds || toggled.has(key);
  if (folds) rows.push({ kind: 'work', key, steps, open, live });
  for (const [index, step] of steps.entries()) {
    const isCurrent = step.status === 'running' || (live && index >= steps.length - LIVE_STEPS);
    if (open || isCurrent || step.id === hitId || toggled.has(step.id) || staysVisible(step)) {
      rows.push({ kind: 'step', key: step.id, step, open: toggled.has(step.id) !== openDiffs.has(step) });
    }
  }
}
