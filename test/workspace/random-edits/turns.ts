// A turn of the real Claude that changes random files, and stops wherever someone else can act.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { gate, type Step, say, shell, tool, use } from '../../../src/scripted/steps.ts';
import { write } from '../repos.ts';
import { until, type World } from './world.ts';

/** Acts while the turn waits. `file` is the one that the agent is about. */
export type Meanwhile = (file: string) => Promise<void>;

const MAX_REPLIES = 8;

export class Turn {
  readonly text: string;
  readonly #world: World;
  readonly #threadId: string;
  readonly #replies = Array.from({ length: MAX_REPLIES }, () => ({ held: gate(), step: say('Done.') }));
  #at = 0;

  constructor(world: World, threadId: string) {
    const name = world.newName('turn');
    this.text = `##${name}`;
    this.#world = world;
    this.#threadId = threadId;
    world.plays[name] = this.#replies.map((reply) => () => reply.held.pass().then(() => reply.step));
  }

  /** Call it once `text` has been sent. */
  async play(meanwhile: Meanwhile): Promise<void> {
    const world = this.#world;
    const threadId = this.#threadId;
    world.note(`${this.text} in ${threadId.slice(0, 4)}`);
    world.busy.add(threadId);
    await this.#replies[0].held.reached;
    const turn = await until(async () => (await this.#load()).turns.find(({ status }) => status === 'running'));
    // This waits for the snapshot at the turn's start, and at its end below.
    await world.call('getDiff', { threadId, turn: turn.id });
    for (let left = 1 + world.random.upTo(2); left > 0; left--) {
      const file = world.pickPath();
      const canUseTool = !world.inTheWayOf(file);
      await (canUseTool && world.random.chance(0.35) ? this.#edit(file) : this.#run(file, meanwhile));
      if (world.random.chance(0.2)) await meanwhile(file);
    }
    this.#replies[this.#at].held.open();
    await until(async () => (await this.#load()).status === 'idle');
    expect((await this.#load()).turns.at(-1).status).toBe('completed');
    await world.call('getDiff', { threadId, turn: turn.id });
    world.busy.delete(threadId);
  }

  #load() {
    return this.#world.call('getThread', { threadId: this.#threadId });
  }

  /** Settles when the agent asks for its next reply. */
  #reply(step: Step): Promise<void> {
    const reply = this.#replies[this.#at++];
    reply.step = step;
    reply.held.open();
    return this.#replies[this.#at].held.reached;
  }

  async #edit(file: string): Promise<void> {
    const world = this.#world;
    const [line, old] = [world.newName('agent-'), world.oracle.files.get(file)];
    const file_path = path.join(world.root, file);
    const first = old?.match(/^.+\n/)?.[0];
    const call =
      world.random.chance(0.6) && first
        ? tool('Edit', { file_path, old_string: first, new_string: `${first}${line}\n`, replace_all: true })
        : tool('Write', { file_path, content: world.textOf(line) });
    if (old !== undefined) await this.#reply(use(tool('Read', { file_path })));
    await this.#reply(use(call));
    world.note(`${call.name} ${file} ${line}`);
    world.oracle.accept();
    expect(world.oracle.files.get(file)).toContain(line);
  }

  async #run(file: string, meanwhile: Meanwhile): Promise<void> {
    const world = this.#world;
    const { random, host } = world;
    const line = world.newName('agent-');
    const script = path.join(host.home, line);
    const blocker = world.inTheWayOf(file);
    const room = `${blocker ? `rm -rf '${blocker}'; ` : ''}mkdir -p '${path.dirname(file)}'`;
    const append = `${room}; echo ${line} >> '${file}'`;
    const change = random.pick([append, append, append, `${room}; echo ${line} > '${file}'`, `rm -rf '${file}'`]);
    const pause = random.pick(['none', 'approval', 'approval', 'running']);
    const wait = `: > '${script}.began'; until [ -e '${script}.go' ]; do sleep 0.02; done`;
    write(host.home, { [line]: `${pause === 'running' ? wait : ''}\n${change}\ntrue\n` });
    const ended = this.#reply(use(shell(`${pause === 'approval' ? 'bash' : 'sh'} ${script}`)));
    if (pause === 'approval') {
      const { id: requestId } = await until(async () => (await this.#load()).requests[0]);
      world.note('an approval waits');
      await meanwhile(file);
      await world.call('answerRequest', { threadId: this.#threadId, requestId, decision: 'allow' });
    } else if (pause === 'running') {
      await until(() => fs.existsSync(`${script}.began`));
      world.note('a command runs');
      await meanwhile(file);
      write(host.home, { [`${line}.go`]: '' });
    }
    await ended;
    world.note(change);
    world.oracle.accept();
  }
}
