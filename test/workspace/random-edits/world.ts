// One seed's checkout, threads and daemon, and what the person does to files.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import type { Plays } from '../../../src/scripted/model.ts';
import { Random } from '../../simulation/random.ts';
import { type Host, startHost } from '../../support/host.ts';
import { git, inRepository, standIn, write } from '../repos.ts';
import { Oracle } from './oracle.ts';

/** Few, so that the writers meet. `part` is a file at some times and a folder at others. */
const PATHS = ['a.txt', 'a.txt', 'src/b.txt', 'new.txt', 'new.txt', 'my notes/n.md', 'part', 'part/in.txt', '.env'];
const TRACKED = { 'a.txt': 'a\n', 'src/b.txt': 'b\n', part: 'part\n', '.gitignore': '.env\n' };

/** While `~/fuse` exists, git kills the daemon a given number of calls after the first that has a given word. */
const fusedGit = (real: string) => `
if { read -r pid calls word < ~/fuse; } 2> /dev/null; then
  case "$*" in *"$word"*) : >> ~/burnt;; esac
  if [ -e ~/burnt ]; then echo >> ~/burnt; [ "$(wc -l < ~/burnt)" -gt "$calls" ] && kill -9 "$pid" 2> /dev/null; fi
fi
exec '${real}' "$@"`;

export const until = <Value>(test: () => Value | Promise<Value>) => vi.waitUntil(test, { interval: 25 });

export class World {
  readonly random: Random;
  readonly plays: Plays = {};
  readonly trace: string[] = [];
  /** The threads in `root`. The first made the worktree, if it is one. */
  threads: string[] = [];
  /** Those with a turn under way. */
  readonly busy = new Set<string>();
  /** The worktrees that a deletion left, as it said or as its preview did. */
  readonly keptWorktrees = new Set<string>();
  host: Host;
  oracle: Oracle;
  root: string;
  readonly #inWorktree: boolean;
  #names = 0;

  constructor(seed: number, inWorktree: boolean) {
    this.random = new Random(seed);
    this.#inWorktree = inWorktree;
  }

  async open(): Promise<void> {
    const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    const setUp = ({ home }) => {
      // A script that is run with `sh` needs no approval, and one that is run with `bash` does.
      const permissions = { allow: ['Read', 'Write', 'Edit', 'Bash(sh:*)'] };
      write(home, { '.claude/settings.json': JSON.stringify({ permissions }) });
      return standIn(home, 'git', fusedGit(real));
    };
    this.host = await startHost(this.plays, inRepository(TRACKED, { setUp }));
    this.oracle = new Oracle(this.host.cwd);
    await this.fillThreads();
  }

  async fillThreads(): Promise<void> {
    if (!this.threads.length) {
      const { id, cwd } = await this.call('createThread', { cwd: this.host.cwd, worktree: this.#inWorktree });
      this.threads.push(id);
      if (cwd !== this.root) this.oracle.enter(cwd);
      this.root = cwd;
    }
    if (this.threads.length < 2) this.threads.push((await this.call('createThread', { cwd: this.root })).id);
  }

  call(name, args = {}) {
    return this.host.client.call(name, args);
  }

  note(text: string): void {
    this.trace.push(`${'  '.repeat(this.busy.size)}${text}`);
  }

  newName(prefix: string): string {
    return `${prefix}${++this.#names}`;
  }

  pickPath(): string {
    return this.random.pick(PATHS);
  }

  /** Now and then longer than one block of a disk. */
  textOf(line: string): string {
    return `${line}\n${this.random.chance(0.2) ? 'filler\n'.repeat(1500) : ''}`;
  }

  /** The file or folder that must go before `file` can be written. */
  inTheWayOf(file: string): string | undefined {
    const statsOf = (name: string) => fs.statSync(path.join(this.root, name), { throwIfNoEntry: false });
    if (statsOf(path.dirname(file))?.isFile()) return path.dirname(file);
    return statsOf(file)?.isDirectory() ? file : undefined;
  }

  /** Mostly in one of `likely`, if there are any. */
  personEdits(likely: string[] = []): void {
    const { random, root, oracle } = this;
    const file = likely.length && random.chance(0.7) ? random.pick(likely) : this.pickPath();
    const how = random.pick(['appends to', 'appends to', 'appends to', 'stages', 'overwrites', 'deletes']);
    const gone = this.inTheWayOf(file) ?? (how === 'deletes' ? file : undefined);
    if (gone) fs.rmSync(path.join(root, gone), { recursive: true, force: true });
    const line = how === 'deletes' ? '' : oracle.newLine(!this.busy.size);
    const old = how === 'overwrites' ? '' : (oracle.files.get(file) ?? '');
    if (line) write(root, { [file]: old + this.textOf(line) });
    // An agent's own `git status` may hold the index.
    if (how === 'stages' && file !== '.env' && !this.busy.size) git(root, 'add', '--', file);
    this.note(`the person ${how} ${file} ${line}`);
    oracle.accept();
  }

  /** Kills the daemon, unless it is dead already. A git that it began runs to its end. */
  async restart(whileDown?: () => void): Promise<void> {
    const { host } = this;
    if (!host.daemon.signalCode) await host.kill();
    await until(() => !host.processes().some(({ command }) => /^(\S*sh )?\S*\bgit /.test(command)));
    for (const name of ['fuse', 'burnt']) fs.rmSync(path.join(host.home, name), { force: true });
    this.note('the daemon is killed');
    whileDown?.();
    await host.start();
    for (const threadId of this.threads)
      await until(async () => {
        const { rewinds = [] } = await this.call('listRewinds', { threadId }).catch(ifGone);
        return rewinds.every(({ state }) => state !== 'running');
      });
  }

  /**
   * Makes a call, and now and then kills the daemon at one of its git commands, or else right after it. `words` name
   * the commands to count from. With neither an answer nor an error, the call was cut off.
   */
  async attempt(name: string, args: object, words: string[], whileDown?: () => void) {
    const { host, random } = this;
    const fuse = random.chance(0.35) && `${random.upTo(5)} ${random.pick(words)}`;
    if (fuse) write(host.home, { fuse: `${host.daemon.pid} ${fuse}\n` });
    const exited = fuse && once(host.daemon, 'exit');
    const outcome = await this.call(name, args).then(
      (answer) => ({ answer }),
      (error) => (fuse && error.code === 'daemon_unavailable' ? {} : { error }),
    );
    const { threadId, ...rest } = args;
    const result = outcome.error?.message ?? (outcome.answer ? 'done' : `cut off ${fuse}`);
    this.note(`${name} in ${threadId.slice(0, 4)} ${JSON.stringify(rest)}: ${result}`);
    if (fuse) {
      host.daemon.kill('SIGKILL');
      await exited;
      await this.restart(whileDown);
    }
    return outcome;
  }
}

export function ifGone(error) {
  if (error.code !== 'not_found') throw error;
  return {};
}
