// One walk through earlier prompts, from the first Up until the draft is back.
import { recentPrompts } from '../prompts/recent.ts';
import { asideOf, draftOf, NEW_THREAD, setDraftText } from './drafts.ts';

const MAX_EDITED = 10;

export class RecallWalk {
  readonly #key: string;
  /** The draft, and then the prompts from the newest to the oldest. */
  #texts: string[] = [];
  #at = 0;
  /** The steps that were asked for while the prompts load. */
  #waiting?: number;

  constructor(draftKey: string) {
    this.#key = draftKey;
  }

  get #shown(): string {
    return draftOf(this.#key).getState().text;
  }

  /** Goes to an older prompt with 1, and to a newer one with -1. */
  async step(by: number): Promise<void> {
    if (this.#waiting !== undefined) {
      this.#waiting += by;
      return;
    }
    const isWalking = this.#at > 0 && asideOf(this.#key).getState().draft !== undefined;
    this.#move(isWalking ? by : await this.#begin(by));
  }

  backToDraft(): void {
    if (!this.#at) this.#list([]);
    this.#move(-this.#at);
  }

  /** Returns the steps to take. There are none if the user has typed meanwhile. */
  async #begin(by: number): Promise<number> {
    const before = this.#shown;
    this.#waiting = by;
    try {
      this.#list(by > 0 ? await recentPrompts(this.#key === NEW_THREAD ? undefined : this.#key) : []);
      return this.#shown === before ? this.#waiting : 0;
    } finally {
      this.#waiting = undefined;
    }
  }

  #list(prompts: string[]): void {
    const { draft, edited } = asideOf(this.#key).getState();
    // After a reload in the middle of a walk, the shown text may be an edited prompt that exists nowhere else.
    const start = draft === undefined ? [this.#shown] : [draft, this.#shown];
    this.#texts = [...start, ...new Set([...edited, ...prompts].filter((text) => !start.includes(text)))];
    this.#at = start.length - 1;
  }

  #move(by: number): void {
    const to = Math.max(0, Math.min(this.#at + by, this.#texts.length - 1));
    if (to === this.#at) return;
    const aside = asideOf(this.#key);
    const { edited, recalled } = aside.getState();
    const left = this.#shown;
    const isEdited = this.#at > 0 && left !== recalled && left.trim() !== '';
    if (isEdited || !this.#at) this.#texts[this.#at] = left;
    this.#at = to;
    const text = this.#texts[to] ?? '';
    aside.set({
      ...(to > 0 && { draft: this.#texts[0], recalled: text }),
      edited: isEdited ? [left, ...edited.filter((other) => other !== recalled)].slice(0, MAX_EDITED) : edited,
    });
    setDraftText(this.#key, text);
  }
}
