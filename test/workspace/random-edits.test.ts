// An agent, a person and a second thread change one checkout at random, between rewinds, discards, undos, commits, merges, deletions and kills.
import fs from 'node:fs';
import { expect, onTestFailed, test } from 'vitest';
import { deleteThread, proveUndos, step } from './random-edits/acts.ts';
import { discard } from './random-edits/discarding.ts';
import { merge } from './random-edits/merging.ts';
import { World } from './random-edits/world.ts';
import { git } from './repos.ts';

const { FUZZ_FROM = 1, FUZZ_RUNS = 2, FUZZ_STEPS = 14 } = process.env;
const seeds = Array.from({ length: Number(FUZZ_RUNS) }, (_, at) => Number(FUZZ_FROM) + at);
const MAX_STEP_MS = 60_000;

const namesIn = (folder: string) => (fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : []);

test.each(seeds)(
  'seed %i: nothing that the person wrote is lost, and each commit equals its preview',
  { timeout: Number(FUZZ_STEPS) * MAX_STEP_MS },
  async (seed) => {
    const world = new World(seed, seed % 2 === 0);
    onTestFailed(() => console.error(world.trace.join('\n')));
    await world.open();
    for (let count = 0; count < Number(FUZZ_STEPS); count++) await step(world);
    // A short run would often have no merge.
    await merge(world);
    await discard(world, world.threads[0]);
    await proveUndos(world);
    while (world.threads.length) await deleteThread(world, world.threads.at(-1));

    const { cwd, paths } = world.host;
    const worktrees = git(cwd, 'worktree', 'list', '--porcelain').match(/(?<=^worktree ).+/gm);
    const branches = git(cwd, 'branch', '--format=%(refname)').split('\n');
    expect(worktrees.sort()).toEqual([cwd, ...world.keptWorktrees].sort());
    expect(branches).toHaveLength(worktrees.length);
    const litter = [...namesIn(`${cwd}/.git`), ...namesIn(cwd), ...namesIn(paths.worktrees)];
    expect(litter.filter((name) => /\.afterturn-|\.removed$|\.lock$/.test(name))).toEqual([]);
    expect(namesIn(paths.snapshots)).toEqual([]);
    if (process.env.FUZZ_TRACE) console.log(world.trace.join('\n'));
  },
);
