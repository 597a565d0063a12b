// The follower and the real forge code for an hour of simulated time. Only the programs `gh` and `glab` are left out.
import { afterEach, expect, test, vi } from 'vitest';
import { Follower } from '../../src/daemon/pull-requests/follower.ts';
import { Hosts } from '../../src/daemon/pull-requests/hosts.ts';
import { Pace } from '../../src/daemon/pull-requests/pace.ts';
import { parseLink, parseRemote } from '../../src/workspace/forge/projects.ts';
import { runProgram } from '../../src/workspace/program.ts';
import { costOf } from './github.ts';

vi.mock('../../src/workspace/program.ts');
afterEach(() => void vi.useRealTimers());

const HOUR_MS = 3_600_000;
const page = (nodes = []) => ({ nodes, pageInfo: { hasNextPage: false } });

/** `versionOf` says when a pull request last got a comment. */
function following(count: number, versionOf: () => unknown) {
  vi.useFakeTimers();
  const spent = { points: 0, polls: 0 };
  vi.mocked(runProgram).mockImplementation(async (_program, _args, { input }) => {
    const { query, variables } = JSON.parse(String(input));
    const pullOf = (number: number) => ({
      url: `https://github.com/team/project-${number}/pull/${number}`,
      number,
      state: 'OPEN',
      updatedAt: versionOf(),
      commits: page([{ commit: { statusCheckRollup: { contexts: page([{ name: 'unit' }]) } } }]),
    });
    const asked = Object.entries(variables).filter(([name]) => /^number\d/.test(name));
    const data = {
      rateLimit: { cost: costOf(query) },
      repository: { pullRequest: { comments: page(), reviews: page(), reviewThreads: page() } },
      ...Object.fromEntries(asked.map(([, number], at) => [`r${at}`, { pullRequest: pullOf(number as number) }])),
    };
    spent.points += data.rateLimit.cost;
    if (asked.some(([, number]) => number === 1)) spent.polls++;
    return Buffer.from(`HTTP/2.0 200 OK\n\r\n${JSON.stringify({ data })}`);
  });

  const stateOf = (number: number) => {
    const pullRequest = { url: `https://github.com/team/project-${number}/pull/${number}`, state: 'open' };
    return { head: { pullRequest, archived: false }, tasks: [] };
  };
  const states = new Map(Array.from({ length: count }, (_, at) => [`thread ${at}`, stateOf(at + 1)]));
  const notes = new Map();
  const find = (id: string) => states.get(id);
  const after = (ms: number, ring: () => void) => {
    const timer = setTimeout(ring, ms);
    return () => clearTimeout(timer);
  };
  const parts = {
    config: { current: { pullRequestPollSeconds: 15 } },
    clock: { now: () => Date.now(), after },
    log: (text: string) => expect.unreachable(text),
    engine: { find, state: find, act: (id, { pullRequest }) => Object.assign(find(id).head, { pullRequest }) },
    workspaces: {
      notes: { get: (id, name) => notes.get(id + name), set: (id, name, value) => notes.set(id + name, value) },
    },
  } as never;
  const follower = new Follower(parts, new Hosts(parts), () => {});
  for (const id of states.keys()) follower.track(id);
  return { spent, states, follower };
}

test.each([
  ['with running checks', () => 1],
  ['that all get comments all the time', () => Date.now()],
])(
  "50 pull requests in 50 projects %s take under a tenth of GitHub's 5,000 points an hour",
  async (what, versionOf) => {
    const { spent, states, follower } = following(50, versionOf);
    await vi.advanceTimersByTimeAsync(HOUR_MS);
    console.log(`50 pull requests ${what}: ${spent.points} points and ${spent.polls} polls in an hour`);
    expect(spent.points).toBeLessThan(500);
    expect(spent.polls).toBeGreaterThan(30);
    // Each gets its turn, however short of points the polls are.
    expect([...states.values()].filter(({ head }) => head.pullRequest.comments !== 0)).toEqual([]);

    for (const [id, { head }] of states) {
      head.archived = true;
      follower.track(id);
    }
    const { points } = spent;
    await vi.advanceTimersByTimeAsync(HOUR_MS);
    expect([spent.points, vi.getTimerCount()]).toEqual([points, 0]);
  },
);

test('polls slow down while nothing changes or the forge fails, and a pause that the forge asks for is kept', () => {
  const pace = new Pace(() => HOUR_MS, 15_000);
  const waitAfter = (times: number, act: () => void) => {
    for (let count = 0; count < times; count++) act();
    return (pace.dueAt - HOUR_MS) / 1000;
  };
  const quiet = (isActive: boolean) => () => pace.polled({ cost: 1, hasChanged: false, isActive });
  const waits = [waitAfter(1, quiet(true)), waitAfter(30, quiet(true)), waitAfter(1, quiet(false))];
  expect([...waits, waitAfter(1, () => pace.hurry())]).toEqual([15, 60, 300, 15]);
  expect([1, 1, 10].map((times) => waitAfter(times, () => pace.failed()))).toEqual([30, 60, 900]);
  pace.pause(120_000);
  expect([waitAfter(1, () => pace.hurry()), pace.hasRoom]).toEqual([120, false]);
});

test('addresses of remotes and links are understood, and nothing else is', () => {
  const remotes = {
    'git@github.com:team/project.git': 'github.com team/project',
    'ssh://git@ssh.github.com:443/team/project': 'github.com team/project',
    'https://me:secret@Git.Example.com:8443/group/sub/project.git/': 'git.example.com:8443 group/sub/project',
    'work:team/project': 'work team/project',
    '/srv/team/project.git': undefined,
    'C:/team/project': undefined,
    'file:///team/project': undefined,
    'https://github.com/../user': undefined,
    '-oProxyCommand=x:team/project': undefined,
  };
  for (const [url, expected] of Object.entries(remotes)) {
    const remote = parseRemote(url);
    expect(remote && `${remote.host} ${remote.path}`, url).toBe(expected);
  }
  expect(parseLink('https://gitlab.com/a/b/c/-/issues/12#note_1')).toMatchObject({
    kind: 'gitlab',
    path: 'a/b/c',
    number: 12,
  });
  expect(parseLink('https://github.com/a/b/pull/3/files')).toMatchObject({ kind: 'github', isIssue: false });
  expect(parseLink('https://github.com/a/../issues/3')).toBeUndefined();
});
