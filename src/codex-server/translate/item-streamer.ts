// Sends a turn's items as the notifications that Codex's clients expect, in their order: started, deltas, completed.
import { type Change, isProse } from '../../protocol/changes.ts';
import type { Item, ItemOf, ItemPage } from '../../protocol/records.ts';
import { type CodexItem, hasCutDiff, isDescribed, itemOf, type Place } from './items.ts';

export interface NotificationSink {
  /** If `params` is a promise, later notifications wait for it, so the order is kept. */
  notify(method: string, params: object | Promise<object>): void;
  /** Fetches an item with none of its fields shortened. */
  whole(item: Item): Promise<Item>;
}

interface Streamed {
  turnId: string;
  item: Item;
  begun: boolean;
  /** The text streamed so far. After a crash the daemon can have less, and then sends the rest again. */
  text: string;
  output: string;
}

const STEP_STATUS = { pending: 'pending', active: 'inProgress', done: 'completed' } as const;

export class ItemStreamer {
  readonly #place: Place;
  readonly #sink: NotificationSink;
  readonly #open = new Map<string, Streamed>();
  readonly #checklists = new Map<string, string>();
  #asides: [turnId: string, item: CodexItem][] = [];
  #nextSeq: number;

  constructor(place: Place, sink: NotificationSink, firstSeq: number) {
    this.#place = place;
    this.#sink = sink;
    this.#nextSeq = firstSeq;
  }

  /** Whether an earlier page is needed, because it may hold an item that was not sent yet or is still open. */
  needsEarlier({ items, hasEarlierItems }: ItemPage): boolean {
    const [oldest] = this.#open.values();
    return hasEarlierItems && (items[0]?.seq ?? Infinity) > (oldest?.item.seq ?? this.#nextSeq - 1);
  }

  /** Sends what has changed in a turn's items. `before` is called before each new item. */
  sync(turnId: string, items: Item[], changes: readonly Change[], before: (item: Item) => void): void {
    if (!changes.length || changes.some(({ type }) => type === 'remove')) {
      const present = new Set(items.map(({ id }) => id));
      for (const [id, streamed] of this.#open)
        if (streamed.turnId === turnId && !present.has(id)) this.#abandon(streamed);
    }
    for (const item of items) {
      if (item.kind === 'plan' && item.entries) this.#sendChecklist(turnId, item);
      let streamed = this.#open.get(item.id);
      if (streamed ? streamed.item === item : item.seq < this.#nextSeq) continue;
      if (!streamed) {
        before(item);
        this.#nextSeq = item.seq + 1;
        streamed = { turnId, item, begun: false, text: '', output: '' };
        this.#open.set(item.id, streamed);
      }
      streamed.item = item;
      this.#stream(streamed, changes);
    }
  }

  /** Closes whatever a turn still has open. */
  endTurn(): void {
    for (const streamed of this.#open.values()) this.#abandon(streamed);
    this.#checklists.clear();
  }

  /** Sends a complete message once no other text is streaming, because a client would split that text. */
  addAside(turnId: string, item: CodexItem): void {
    this.#asides.push([turnId, item]);
    this.#flushAsides();
  }

  /** Shows a plan now. Its item stays open until it is approved, but the user must be able to read it first. */
  showPlan(turnId: string, items: Item[], id: string, text: string): void {
    const written = items.findLast((item) => item.kind === 'plan' && item.text === text);
    const streamed = written && this.#open.get(written.id);
    if (streamed) streamed.begun = true;
    if (streamed || !written) this.addAside(turnId, { type: 'agentMessage', id: written?.id ?? `plan-${id}`, text });
  }

  /** Starts the item that an approval refers to, if needed. Returns true if the caller must complete it. */
  introduce(turnId: string, item: CodexItem): boolean {
    const streamed = this.#open.get(item.id);
    if (!streamed?.begun) this.started(turnId, item, Date.now());
    if (streamed) streamed.begun = true;
    return !streamed;
  }

  started(turnId: string, item: CodexItem, startedAtMs: number): void {
    this.#sink.notify('item/started', { threadId: this.#place.threadId, turnId, item, startedAtMs });
  }

  completed(turnId: string, item: CodexItem, completedAtMs = Date.now()): void {
    this.#sink.notify('item/completed', { threadId: this.#place.threadId, turnId, item, completedAtMs });
  }

  /** Live output keeps only its end, so the new part comes from the changes, or else from a comparison. */
  outputGrew(turnId: string, itemId: string, before: string, now: string, appended: string): void {
    const delta = appended || (now.startsWith(before) ? now.slice(before.length) : '');
    if (delta) this.#delta('item/commandExecution/outputDelta', { turnId, itemId, delta });
  }

  #stream(streamed: Streamed, changes: readonly Change[]): void {
    const { item, turnId } = streamed;
    const isOver = item.status !== 'running';
    if (isProse(item)) this.#sendProse(turnId, streamed, item, appendedTo(item.id, changes));
    else if (item.kind === 'tool') this.#sendTool(turnId, streamed, item, appendedTo(item.id, changes));
    else if (isOver && !streamed.begun) this.#sendWhole(turnId, item);
    if (!isOver) return;
    this.#open.delete(item.id);
    this.#flushAsides();
  }

  #sendProse(turnId: string, streamed: Streamed, item: ItemOf<'text' | 'reasoning'>, appended: string): void {
    const { id: itemId, text } = item;
    // Using the appended text avoids comparing or slicing the whole text for every delta.
    const isAppended = appended !== '' && streamed.text.length + appended.length === text.length;
    const delta = isAppended ? appended : text.startsWith(streamed.text) && text.slice(streamed.text.length);
    if (delta) {
      if (!streamed.begun)
        this.started(turnId, itemOf({ ...item, text: '' }, this.#place) as CodexItem, item.startedAt);
      Object.assign(streamed, { begun: true, text: streamed.text + delta });
      if (item.kind === 'text') this.#delta('item/agentMessage/delta', { turnId, itemId, delta });
      else this.#delta('item/reasoning/summaryTextDelta', { turnId, itemId, delta, summaryIndex: 0 });
    }
    if (item.status === 'running' || !streamed.begun) return;
    this.completed(turnId, itemOf({ ...item, text: streamed.text }, this.#place) as CodexItem, item.endedAt);
    // Codex cannot replace what was streamed, so a text that the agent has corrected follows as a message of its own.
    if (item.kind === 'text' && !streamed.text.startsWith(text))
      this.addAside(turnId, { type: 'agentMessage', id: `${itemId}-corrected`, text });
  }

  #sendTool(turnId: string, streamed: Streamed, tool: ItemOf<'tool'>, appended: string): void {
    const shown = isDescribed(tool) && itemOf(tool, this.#place);
    if (!shown) return;
    const whole = hasCutDiff(tool) && this.#sink.whole(tool).then((full) => itemOf(full, this.#place));
    const send = (method: string, more: object, status = shown.status) => {
      const params = (item = shown) => ({ threadId: this.#place.threadId, turnId, item: { ...item, status }, ...more });
      this.#sink.notify(method, whole ? whole.then(params) : params());
    };
    if (!streamed.begun) send('item/started', { startedAtMs: tool.startedAt }, shown.status && 'inProgress');
    if (tool.status !== 'running') send('item/completed', { completedAtMs: tool.endedAt ?? Date.now() });
    else if (tool.category === 'command')
      this.outputGrew(turnId, tool.id, streamed.output, tool.output ?? '', appended);
    Object.assign(streamed, { begun: true, output: tool.output ?? '' });
  }

  #sendWhole(turnId: string, item: Item): void {
    const shown = itemOf(item, this.#place);
    if (!shown) return;
    if (item.kind === 'user') {
      this.started(turnId, shown, item.startedAt);
      this.completed(turnId, shown, item.endedAt);
    } else this.addAside(turnId, shown);
  }

  #sendChecklist(turnId: string, { id, seq, entries = [] }: ItemOf<'plan'>): void {
    const json = JSON.stringify(entries);
    const known = this.#checklists.get(id) ?? (seq < this.#nextSeq ? json : undefined);
    this.#checklists.set(id, json);
    if (known === json) return;
    const plan = entries.map(({ text, status }) => ({ step: text, status: STEP_STATUS[status] }));
    this.#sink.notify('turn/plan/updated', { threadId: this.#place.threadId, turnId, explanation: null, plan });
  }

  /** Codex has no way to remove an item, so one that the client has seen is completed as cancelled. */
  #abandon(streamed: Streamed): void {
    if (!streamed.begun) return void this.#open.delete(streamed.item.id);
    streamed.item = { ...streamed.item, status: 'cancelled' };
    this.#stream(streamed, []);
  }

  #flushAsides(): void {
    if (!this.#asides.length || [...this.#open.values()].some(({ item, begun }) => begun && isProse(item))) return;
    for (const [turnId, item] of this.#asides) {
      this.started(turnId, { ...item, text: '' }, Date.now());
      this.#delta('item/agentMessage/delta', { turnId, itemId: item.id, delta: item.text });
      this.completed(turnId, item);
    }
    this.#asides = [];
  }

  #delta(method: string, params: object): void {
    this.#sink.notify(method, { threadId: this.#place.threadId, ...params });
  }
}

export function appendedTo(id: string, changes: readonly Change[]): string {
  let text = '';
  for (const change of changes) if (change.type === 'append' && change.id === id) text += change.text;
  return text;
}
