// Thirty threads in every state that the inbox tells apart. The busy ones run on the real agent; the rest are stored.
import fs from 'node:fs';
import path from 'node:path';
import { backgroundShell, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { commitAll, inRepository, write } from '../workspace/repos.ts';
import { type Host, startHost } from './host.ts';
import { type Seeder, seed, textItem } from './seed.ts';

export const MIGRATE = 'mkdir -p db/migrations && touch db/migrations/0042_orders_index.sql';
const FOREVER = 'tail -f README.md';
const OPTIONS = [
  { label: 'Stripe', description: 'Hosted checkout' },
  { label: 'Adyen', description: 'Lower fees' },
];
const QUESTION = { question: 'Which payment provider?', header: 'Payments', options: OPTIONS, multiSelect: false };

const pullRequest = (number: number, status: string, fields = {}) => ({
  type: 'pullRequest',
  pullRequest: {
    url: `https://forge.invalid/pull/${number}`,
    number,
    title: 'A change',
    state: 'open',
    checks: [{ name: 'test', status }],
    ...fields,
  },
});

/** Each has a title, a project, a reply, and what else happened. */
const FINISHED: [string, string, string, { input?: object; end?: object; changes?: number[] }?][] = [
  ['Explain the retry logic', 'api', 'It retries three times with a growing pause, and only on a 503.'],
  ['Rename the cart module', 'project', 'Renamed `basket` to `cart` in 14 files. All tests pass.'],
  ['Find the slow query', 'api', 'The order list scans the whole table, because `created_at` has no index.'],
  [
    'Fix the broken footer link',
    'website',
    'The link points to the new status page.',
    { input: pullRequest(88, 'passed', { state: 'merged' }) },
  ],
  ['整理发布说明', 'website', '发布说明已整理完毕，共十二项更改。'],
  ['Audit the licences', 'api', 'All 212 dependencies are under MIT, ISC or Apache 2.0.'],
  ['Remove the old feature flags', 'project', 'Removed seven flags that were on everywhere.'],
  ['Summarise yesterday’s errors', 'api', 'Most come from one client that sends an expired token.'],
  ['Compress the hero images', 'website', 'The first page is 1.2 MB lighter.', { changes: [9, 4, 4] }],
  [
    'Add rate limits to the public API',
    'api',
    'Each key gets 600 calls a minute.',
    { input: pullRequest(412, 'passed'), changes: [6, 214, 18] },
  ],
  [
    'Upgrade to Node 24',
    'api',
    'I opened a pull request.',
    { input: pullRequest(415, 'pending'), changes: [3, 12, 12] },
  ],
  [
    'Translate the pricing page',
    'website',
    'It is ready in German and French.',
    { input: pullRequest(91, 'passed', { review: 'required' }) },
  ],
  [
    'Cache the product list',
    'api',
    'The list is cached for a minute.',
    { input: pullRequest(409, 'failed'), changes: [4, 96, 7] },
  ],
  [
    'Move the blog to Markdown',
    'website',
    'Reading the posts.',
    {
      end: {
        status: 'failed',
        failure: { code: 'agent_error', message: 'The model is overloaded. Try again in a few minutes.' },
      },
    },
  ],
  [
    'Choose a queue library',
    'api',
    'Two fit our needs. **Which one do you want?**\n\n1. BullMQ, which needs Redis\n2. pg-boss, which uses our Postgres',
  ],
  ['重构结账流程', 'project', '我发现两处重复的逻辑。需要我一起合并吗？'],
];

function store(host: Host, { thread, turn, act }: Seeder): void {
  for (const [at, [title, project, reply, { input, end, changes } = {}]] of FINISHED.entries()) {
    const cwd = path.join(host.home, project);
    fs.mkdirSync(cwd, { recursive: true });
    const id = thread(title, { cwd });
    const usage = {
      inputTokens: 1,
      outputTokens: 1,
      cacheReadTokens: 0,
      cacheWriteTokens: 0,
      costUsd: 0.07 + at * 0.13,
    };
    const turnId = turn(id, title, [textItem(reply), { type: 'turn.ended', status: 'completed', usage, ...end }]);
    const [files, added, removed] = changes ?? [];
    if (changes) act(id, { type: 'turnChanged', turnId, changes: { files, added, removed } });
    if (input) act(id, input);
    if (!changes && at < 7) act(id, { type: 'update', patch: { unread: false } });
  }
}

/** Starts a host with the thirty threads. `idOf` finds one by its title. A message `##ok` gets the reply "Done." */
export async function startBusyDay() {
  const edits = (command: string, reply: string) => [use(shell(command)), say(reply)];
  const host = await startHost(
    {
      ok: [say('Done.')],
      migrate: edits(MIGRATE, 'The migration is in place.'),
      clean: edits('touch cleaned.txt', 'Cleaned.'),
      ask: [use(tool('AskUserQuestion', { questions: [QUESTION] })), say('I will use that.')],
      hang: [say('Reading the checkout code', gate())],
      test: [use(shell(FOREVER))],
      build: [use(backgroundShell(FOREVER, 'npm run build')), say('The build is running.')],
    },
    { ...inRepository({ 'a.txt': 'a\n' }), start: false },
  );
  write(host.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: [`Bash(${FOREVER})`] } }) });
  seed(host, (seeder) => store(host, seeder));
  await host.start();

  async function start(title: string, play: string, isReady: (view) => unknown, fields = {}) {
    const thread = await host.thread({ title, ...fields });
    await thread.send(`##${play}`);
    await thread.until(isReady);
    return thread;
  }
  async function branch(title: string, files: Record<string, string>) {
    const thread = await host.thread({ title, worktree: true });
    commitAll(thread.view.worktree.root, files);
    return thread;
  }
  const branches = [
    await branch('Add coupon codes', { 'coupons.ts': 'export {};\n'.repeat(128) }),
    await branch('Show delivery dates', { 'delivery.ts': 'export {};\n'.repeat(41) }),
    await branch('Round prices to cents', { 'a.txt': 'theirs\n' }),
  ];
  commitAll(host.cwd, { 'a.txt': 'ours\n' });
  const asks = ({ requests }) => requests.length;
  const [held] = await Promise.all([
    start('Rewrite the search box', 'hang', ({ turns }) => turns[0]?.items[1]),
    start('Index the orders table', 'migrate', asks),
    start('Clean the build folder', 'clean', asks),
    start('Take card payments', 'ask', asks),
    start('Fix the flaky checkout test', 'test', ({ step }) => step),
    start('Speed up the build', 'build', ({ status }) => status === 'background'),
  ]);
  await held.send('Then update the docs.');
  await held.call('stop');
  await held.until(({ status, heldMessages }) => status === 'idle' && heldMessages);
  for (const title of ['Deploy after the nightly run', 'Check the certificate tomorrow']) {
    const thread = await host.thread({ title });
    await thread.call('createTrigger', { at: Date.now() + 86_400_000, text: 'Go on.' });
  }
  await (await host.thread({ title: 'Ideas for next quarter' })).call('updateThread', { pinned: true });
  for (const title of [
    'Try the new linter',
    'A title that is long enough to be cut on a phone, and on a narrow desk too',
  ])
    await host.thread({ title });
  for (const thread of branches) await thread.call('getBranchStatus', { others: 'none' });

  const { threads } = await host.client.call('listThreads');
  return { host, idOf: (title: string): string => threads.find((thread) => thread.title === title).id };
}
