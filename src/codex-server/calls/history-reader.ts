// Reads a thread's stored turns and items, and converts them to Codex's format.
import { History, type ItemOwner, isAhead, type PastTurn, type Walk } from '../../client/history.ts';
import type { Item } from '../../protocol/records.ts';
import type { Connection } from '../connection.ts';
import { type CodexItem, causeOf, hasCutDiff, itemOf, type Place, taskItemOf } from '../translate/items.ts';
import type { Subagent } from '../translate/subagents.ts';
import { type ItemsView, turnOf } from '../translate/threads.ts';

export interface Entry {
  seq: number;
  turn: PastTurn;
  item: CodexItem;
  startedAt: number;
  endedAt?: number;
}

export class HistoryReader {
  readonly #connection: Connection;
  readonly #place: Place;
  readonly #subagent?: Subagent;
  readonly #history: History;
  readonly #end: number;

  /** Items from the seq `end` on are left out, because the client gets those as live notifications. */
  constructor(connection: Connection, place: Place, end = Infinity) {
    this.#connection = connection;
    this.#place = place;
    this.#subagent = connection.subagents.get(place.threadId);
    this.#history = new History(connection.call, this.#subagent?.threadId ?? place.threadId);
    this.#end = end;
  }

  async *turns(walk: Walk = {}, view: ItemsView = 'full'): AsyncGenerator<PastTurn> {
    const turns = this.#subagent
      ? [await this.turn('')]
      : this.#history.turns(walk, view === 'notLoaded' ? 1 : undefined);
    for await (const turn of turns) if (isAhead(turn.seq, walk) && turn.seq < this.#end) yield turn;
  }

  /** A subagent has only one turn, so `turnId` is ignored for it. */
  async turn(turnId: string): Promise<PastTurn> {
    if (!this.#subagent) return this.#history.turn(turnId);
    return { ...(await this.#connection.load(this.#place.threadId)).turns[0], tasks: [] } as PastTurn;
  }

  async allTurns(): Promise<object[]> {
    const turns: object[] = [];
    for await (const turn of this.turns()) turns.push(await this.shown(turn, 'full'));
    return turns;
  }

  async shown(turn: PastTurn, view: ItemsView) {
    const items = view === 'summary' ? await this.#summary(turn) : [];
    if (view === 'full') for await (const { item } of this.entries(turn)) items.push(item);
    return turnOf(turn, items, view);
  }

  /** Yields a turn's items in order, interleaved with its cause and its tasks. */
  async *entries(turn: PastTurn, walk: Walk = {}): AsyncGenerator<Entry> {
    const entry = ({ seq, startedAt, endedAt }: Omit<Entry, 'turn' | 'item'>, item?: CodexItem): Entry[] =>
      item && seq < this.#end && isAhead(seq, walk) ? [{ seq, turn, item, startedAt, endedAt }] : [];
    // A background command that is still running is sent as a live notification instead.
    const tasks = turn.tasks.filter(({ status, kind }) => status !== 'running' || kind === 'subagent');
    const others = [
      ...entry(turn, causeOf(turn)),
      ...tasks.flatMap((task) => entry(task, taskItemOf(task, this.#place))),
    ];
    if (!walk.backwards) others.reverse();
    for await (const item of this.#items(turn, walk)) {
      const fromItem = { ...walk, from: item.seq };
      for (let next = others.at(-1); next && !isAhead(next.seq, fromItem); next = others.at(-1))
        yield others.pop() as Entry;
      yield* entry(item, itemOf(hasCutDiff(item) ? await this.#history.wholeItem(item) : item, this.#place));
    }
    yield* others.reverse();
  }

  /** The message that began a turn, and its last reply. */
  async #summary(turn: PastTurn): Promise<CodexItem[]> {
    const first = await this.#find(turn, {}, ({ kind }) => kind !== 'notice');
    const last = await this.#find(turn, { backwards: true }, ({ kind }) => kind === 'text');
    return [first?.kind === 'user' && first, last].flatMap((item) => (item && itemOf(item, this.#place)) || []);
  }

  async #find(turn: PastTurn, walk: Walk, test: (item: Item) => boolean): Promise<Item | undefined> {
    for await (const item of this.#items(turn, walk)) if (item.seq < this.#end && test(item)) return item;
    return undefined;
  }

  #items(turn: PastTurn, walk: Walk): AsyncGenerator<Item> {
    const owner: ItemOwner = this.#subagent ? { taskId: this.#subagent.taskId } : { turnId: turn.id };
    return this.#history.items(owner, walk, turn);
  }
}

export async function readerOf(connection: Connection, threadId: string): Promise<HistoryReader> {
  return new HistoryReader(connection, connection.placeOf(await connection.headOf(threadId)));
}
