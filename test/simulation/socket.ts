import type { World } from './world.ts';

const END = null;

/** One direction of a connection: ordered, late by a moment, and able to stall. */
class Pipe {
  chars = 0;
  stalledUntil = 0;
  reader: { frame?(text: string): void; closed?(): void } = {};
  drained?: () => void;
  #world: World;
  #texts: (string | null)[] = [];
  #ended = false;
  #planned = false;

  constructor(world: World) {
    this.#world = world;
  }

  get isQuiet(): boolean {
    return !this.#texts.length && !this.#ended;
  }

  write(text: string): void {
    if (this.#ended) return;
    this.chars += text.length;
    this.#texts.push(text);
    this.#plan();
  }

  /** The reader gets the first `kept` frames of those on their way, and then the end. */
  end(kept = Number.POSITIVE_INFINITY): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#texts = [...this.#texts.slice(0, kept), END];
    this.#plan();
  }

  #plan(): void {
    if (this.#planned || !this.#texts.length) return;
    const { clock, choose } = this.#world;
    this.#planned = true;
    clock.after(Math.max(choose.upTo('socket delay', 2), this.stalledUntil - clock.now()), () => {
      for (
        let count = choose.chance('frame comes alone', 0.3) ? 1 : this.#texts.length;
        count && this.#texts.length;
        count--
      )
        this.#pass();
      this.#planned = false;
      if (this.isQuiet) this.drained?.();
      this.#plan();
    });
  }

  #pass(): void {
    const text = this.#texts.shift();
    if (text === END) return this.reader.closed?.();
    this.chars -= text.length;
    this.reader.frame?.(text);
  }
}

export class Socket {
  readonly toServer: Pipe;
  readonly toClient: Pipe;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    this.toServer = new Pipe(world);
    this.toClient = new Pipe(world);
  }

  get isQuiet(): boolean {
    return this.toServer.isQuiet && this.toClient.isQuiet;
  }

  close(): void {
    this.toServer.end();
    this.toClient.end();
  }

  /** What was on its way may or may not arrive. */
  cut(): void {
    for (const pipe of [this.toServer, this.toClient]) pipe.end(this.#world.choose.upTo('frames before cut', 2));
  }

  stall(ms: number): void {
    this.#world.choose.pick('stalled direction', [this.toServer, this.toClient]).stalledUntil =
      this.#world.clock.now() + ms;
  }
}
