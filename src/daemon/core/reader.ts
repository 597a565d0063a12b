// Pages of threads as clients see them. Reading writes nothing and starts no agent.
import type { Put } from '../../protocol/changes.ts';
import { preview, previewItem, previewTask } from '../../protocol/clip.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ThreadFrame } from '../../protocol/live.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Records, Task, Thread, Turn, TurnPage } from '../../protocol/records.ts';
import type { Store } from '../../store/store.ts';
import { withId } from '../../thread/by-id.ts';
import type { ThreadState } from '../../thread/state.ts';
import { summaryOf } from '../../thread/status.ts';
import type { Engine } from './engine.ts';

/** A client that has missed more than this gets a fresh page, which is smaller than the changes. */
const MAX_RESYNC_CHANGES = { count: 500, bytes: 2 * LIMITS.pageBytes };

export type PageSize = Input<'getThread'>;

export class Reader {
  readonly #engine: Engine;
  readonly #store: Store;

  constructor(engine: Engine, store: Store) {
    this.#engine = engine;
    this.#store = store;
  }

  thread(id: string, size: PageSize = {}): Thread {
    const state = this.#engine.state(id);
    const { queue, requests, head } = state;
    return { ...summaryOf(state), ...this.#turns(state, size), queue, requests, cursor: head.rev };
  }

  turns(id: string, page: Input<'listTurns'>): TurnPage {
    requireOneBound(page);
    const before = page.turnId ? this.whole(id, 'turn', page.turnId).seq + 1 : page.before;
    return this.#turns(this.#engine.state(id), { ...page, before });
  }

  items(id: string, page: Input<'listItems'>): Output<'listItems'> {
    if (!page.turnId === !page.taskId) throw new AfterturnError('invalid_input', 'Give either `turnId` or `taskId`.');
    requireOneBound({ ...page, turnId: undefined });
    return this.#items(this.#engine.state(id), page, LIMITS.pageBytes).page;
  }

  whole<Kind extends 'turn' | 'item' | 'task'>(id: string, kind: Kind, recordId: string): Records[Kind] {
    const record = this.#engine.findRecord(id, kind, recordId);
    if (!record) throw new AfterturnError('not_found', `This thread has no ${kind} ${recordId}.`);
    return record;
  }

  /**
   * The frame that updates a client that has seen `cursor`. Open records are sent whole, since text may have streamed
   * into them.
   */
  resync(id: string, cursor: number | undefined, size: PageSize): ThreadFrame {
    const state = this.#engine.state(id);
    const { rev, resetRev } = state.head;
    const usable = cursor !== undefined && cursor >= resetRev && cursor <= rev;
    const closed = usable ? this.#store.records.closedSince(id, cursor, MAX_RESYNC_CHANGES) : undefined;
    if (!closed) return { type: 'snapshot', thread: this.thread(id, size) };
    const changes = [...closed, ...openRecords(state).map(preview)].sort((a, b) => a.record.seq - b.record.seq);
    return { type: 'changes', cursor: rev, changes, summary: summaryOf(state) };
  }

  list(query: Input<'listThreads'>): Output<'listThreads'> {
    return JSON.parse(this.listJson(query).toString());
  }

  listJson({ archived = false, prefix, after, limit = LIMITS.threadsPerPage }: Input<'listThreads'>): Buffer {
    const { heads } = this.#store;
    const { parts, last } = prefix
      ? { parts: [heads.withPrefix(prefix.toLowerCase(), limit)] }
      : heads.page(archived, limit, positionIn(after));
    const next = last ? `,"next":${JSON.stringify(`${last.updatedAt}_${last.id}`)}` : '';
    const threads = parts.flatMap((part, at) => (at && part.length ? [Buffer.from(','), part] : part));
    return Buffer.concat([Buffer.from('{"threads":['), ...threads, Buffer.from(`]${next}}`)]);
  }

  /** The page's byte budget goes to the newest turns first, or to the oldest if `after` is given. */
  #turns(state: ThreadState, page: Input<'listTurns'>): TurnPage {
    const { before, after, turns = LIMITS.turnsPerPage, items, bytes: enough } = page;
    const { records } = this.#store;
    const { id } = state.head;
    const isForwards = after !== undefined;
    const { entries, hasEarlier } = isForwards
      ? records.turnsAfter(id, turns, after)
      : records.turns(id, turns, before);
    const share = LIMITS.pageBytes / (enough ? 1 : entries.length);
    const shown: Turn[] = [];
    const ended: Task[][] = [];
    let used = 0;
    for (const turn of isForwards ? entries : entries.toReversed()) {
      if (enough && used >= enough) break;
      const own = this.#items(state, { turnId: turn.id, items }, Math.max(LIMITS.pageBytes - used, share));
      const begun = records.tasksOf(id, turn.id);
      shown.push({ ...turn, ...own.page });
      ended.push(begun.entries.filter((task) => task.status !== 'running'));
      used += own.bytes + begun.bytes;
    }
    return {
      turns: isForwards ? shown : shown.reverse(),
      hasEarlierTurns: hasEarlier || (!isForwards && shown.length < entries.length),
      tasks: [...ended.flat(), ...state.tasks.map(previewTask)].sort((a, b) => a.seq - b.seq),
    };
  }

  #items(state: ThreadState, asked: Input<'listItems'>, roomBytes: number) {
    const { before, after, items: count = LIMITS.itemsPerPage, ...owner } = asked;
    const { records } = this.#store;
    const room = { count, bytes: roomBytes };
    const { entries, hasEarlier, hasLater, bytes } =
      after === undefined
        ? records.items(state.head.id, owner, room, before)
        : records.itemsAfter(state.head.id, owner, room, after);
    const items = entries.map((stored) => {
      const streaming = stored.status === 'running' && withId(state.items, stored.id);
      return streaming ? previewItem(streaming) : stored;
    });
    return { page: { items, hasEarlierItems: hasEarlier, ...(hasLater && { hasLaterItems: true }) }, bytes };
  }
}

function requireOneBound(page: Input<'listTurns'>): void {
  const given = (['before', 'after', 'turnId'] as const).filter((key) => page[key] !== undefined);
  if (given.length > 1) throw new AfterturnError('invalid_input', `Give either \`${given.join('` or `')}\`.`);
}

function openRecords({ turn, items, tasks, requests, queue }: ThreadState): Put[] {
  const puts = <Kind extends Put['kind']>(kind: Kind, records: Records[Kind][]) =>
    records.map((record) => ({ type: 'put', kind, record }) as Put);
  return [
    ...puts('turn', turn ? [turn] : []),
    ...puts('item', items),
    ...puts('task', tasks),
    ...puts('request', requests),
    ...puts('message', queue),
  ];
}

export function positionIn(after: string | undefined) {
  if (after === undefined) return undefined;
  const [, updatedAt, id] = after.match(/^(\d+)_(.+)$/) ?? [];
  if (!id) throw new AfterturnError('invalid_input', "`after` must be the previous page's `next`.");
  return { updatedAt: Number(updatedAt), id };
}
