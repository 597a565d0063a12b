// Tells the items of a thread's turns in the order that Codex's clients expect: start, deltas, end.
import { type Change, isProse } from '../../protocol/changes.ts';
import type { Item, ItemOf, ItemPage } from '../../protocol/records.ts';
import { type CodexItem, hasCutDiff, isDescribed, itemOf, type Place } from './items.ts';

export interface Audience {
  /** A promise keeps its place in the order. */
  notify(method: string, params: object | Promise<object>): void;
  /** An item with none of its fields cut short. */
  whole(item: Item): Promise<Item>;
}

interface Told {
  turnId: string;
  item: Item;
  begun: boolean;
  /** What was streamed. After a crash the daemon can have less than this, and sends the rest again. */
  text: string;
  output: string;
}

const STEP_STATUS = { pending: 'pending', active: 'inProgress', done: 'completed' } as const;

export class ItemNarrator {
  readonly #place: Place;
  readonly #audience: Audience;
  readonly #open = new Map<string, Told>();
  readonly #checklists = new Map<string, string>();
  #asides: [turnId: string, item: CodexItem][] = [];
  #nextSeq: number;

  constructor(place: Place, audience: Audience, firstSeq: number) {
    this.#place = place;
    this.#audience = audience;
    this.#nextSeq = firstSeq;
  }

  /** Whether something untold, or an item that is still open, lies before this page. */
  needsEarlier({ items, hasEarlierItems }: ItemPage): boolean {
    const [oldest] = this.#open.values();
    return hasEarlierItems && (items[0]?.seq ?? Infinity) > (oldest?.item.seq ?? this.#nextSeq - 1);
  }

  /** `before` is called ahead of each new item. */
  sync(turnId: string, items: Item[], changes: readonly Change[], before: (item: Item) => void): void {
    if (!changes.length || changes.some(({ type }) => type === 'remove')) {
      const present = new Set(items.map(({ id }) => id));
      for (const [id, told] of this.#open) if (told.turnId === turnId && !present.has(id)) this.#abandon(told);
    }
    for (const item of items) {
      if (item.kind === 'plan' && item.entries) this.#tellChecklist(turnId, item);
      let told = this.#open.get(item.id);
      if (told ? told.item === item : item.seq < this.#nextSeq) continue;
      if (!told) {
        before(item);
        this.#nextSeq = item.seq + 1;
        told = { turnId, item, begun: false, text: '', output: '' };
        this.#open.set(item.id, told);
      }
      told.item = item;
      this.#tell(told, changes);
    }
  }

  /** Closes whatever a turn still has open. */
  endTurn(): void {
    for (const told of this.#open.values()) this.#abandon(told);
    this.#checklists.clear();
  }

  /** A whole message waits while text streams, which a client would otherwise cut in two. */
  addAside(turnId: string, item: CodexItem): void {
    this.#asides.push([turnId, item]);
    this.#flushAsides();
  }

  /** A plan's item stays open until it is approved, and the user must read it first. */
  showPlan(turnId: string, items: Item[], id: string, text: string): void {
    const written = items.findLast((item) => item.kind === 'plan' && item.text === text);
    const told = written && this.#open.get(written.id);
    if (told) told.begun = true;
    if (told || !written) this.addAside(turnId, { type: 'agentMessage', id: written?.id ?? `plan-${id}`, text });
  }

  /** Starts the item that an approval points to, unless the client has it. True if nothing else will end it. */
  introduce(turnId: string, item: CodexItem): boolean {
    const told = this.#open.get(item.id);
    if (!told?.begun) this.started(turnId, item, Date.now());
    if (told) told.begun = true;
    return !told;
  }

  started(turnId: string, item: CodexItem, startedAtMs: number): void {
    this.#audience.notify('item/started', { threadId: this.#place.threadId, turnId, item, startedAtMs });
  }

  completed(turnId: string, item: CodexItem, completedAtMs = Date.now()): void {
    this.#audience.notify('item/completed', { threadId: this.#place.threadId, turnId, item, completedAtMs });
  }

  /** Live output is a moving window, so what is new is known from the changes, or else from a common start. */
  outputGrew(turnId: string, itemId: string, before: string, now: string, appended: string): void {
    const delta = appended || (now.startsWith(before) ? now.slice(before.length) : '');
    if (delta) this.#delta('item/commandExecution/outputDelta', { turnId, itemId, delta });
  }

  #tell(told: Told, changes: readonly Change[]): void {
    const { item, turnId } = told;
    const isOver = item.status !== 'running';
    if (isProse(item)) this.#tellProse(turnId, told, item, appendedTo(item.id, changes));
    else if (item.kind === 'tool') this.#tellTool(turnId, told, item, appendedTo(item.id, changes));
    else if (isOver && !told.begun) this.#tellWhole(turnId, item);
    if (!isOver) return;
    this.#open.delete(item.id);
    this.#flushAsides();
  }

  #tellProse(turnId: string, told: Told, item: ItemOf<'text' | 'reasoning'>, appended: string): void {
    const { id: itemId, text } = item;
    // Comparing or slicing would go through the whole text for every delta.
    const isAppended = appended !== '' && told.text.length + appended.length === text.length;
    const delta = isAppended ? appended : text.startsWith(told.text) && text.slice(told.text.length);
    if (delta) {
      if (!told.begun) this.started(turnId, itemOf({ ...item, text: '' }, this.#place) as CodexItem, item.startedAt);
      Object.assign(told, { begun: true, text: told.text + delta });
      if (item.kind === 'text') this.#delta('item/agentMessage/delta', { turnId, itemId, delta });
      else this.#delta('item/reasoning/summaryTextDelta', { turnId, itemId, delta, summaryIndex: 0 });
    }
    if (item.status === 'running' || !told.begun) return;
    this.completed(turnId, itemOf({ ...item, text: told.text }, this.#place) as CodexItem, item.endedAt);
    // Codex cannot replace what was streamed, so a text that the agent has corrected follows as a message of its own.
    if (item.kind === 'text' && !told.text.startsWith(text))
      this.addAside(turnId, { type: 'agentMessage', id: `${itemId}-corrected`, text });
  }

  #tellTool(turnId: string, told: Told, tool: ItemOf<'tool'>, appended: string): void {
    const shown = isDescribed(tool) && itemOf(tool, this.#place);
    if (!shown) return;
    const whole = hasCutDiff(tool) && this.#audience.whole(tool).then((full) => itemOf(full, this.#place));
    const tell = (method: string, more: object, status = shown.status) => {
      const params = (item = shown) => ({ threadId: this.#place.threadId, turnId, item: { ...item, status }, ...more });
      this.#audience.notify(method, whole ? whole.then(params) : params());
    };
    if (!told.begun) tell('item/started', { startedAtMs: tool.startedAt }, shown.status && 'inProgress');
    if (tool.status !== 'running') tell('item/completed', { completedAtMs: tool.endedAt ?? Date.now() });
    else if (tool.category === 'command') this.outputGrew(turnId, tool.id, told.output, tool.output ?? '', appended);
    Object.assign(told, { begun: true, output: tool.output ?? '' });
  }

  #tellWhole(turnId: string, item: Item): void {
    const shown = itemOf(item, this.#place);
    if (!shown) return;
    if (item.kind === 'user') {
      this.started(turnId, shown, item.startedAt);
      this.completed(turnId, shown, item.endedAt);
    } else this.addAside(turnId, shown);
  }

  #tellChecklist(turnId: string, { id, seq, entries = [] }: ItemOf<'plan'>): void {
    const json = JSON.stringify(entries);
    const known = this.#checklists.get(id) ?? (seq < this.#nextSeq ? json : undefined);
    this.#checklists.set(id, json);
    if (known === json) return;
    const plan = entries.map(({ text, status }) => ({ step: text, status: STEP_STATUS[status] }));
    this.#audience.notify('turn/plan/updated', { threadId: this.#place.threadId, turnId, explanation: null, plan });
  }

  /** Codex has no way to take an item back. */
  #abandon(told: Told): void {
    if (!told.begun) return void this.#open.delete(told.item.id);
    told.item = { ...told.item, status: 'cancelled' };
    this.#tell(told, []);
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
    this.#audience.notify(method, { threadId: this.#place.threadId, ...params });
  }
}

export function appendedTo(id: string, changes: readonly Change[]): string {
  let text = '';
  for (const change of changes) if (change.type === 'append' && change.id === id) text += change.text;
  return text;
}
