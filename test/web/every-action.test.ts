// Each action of the page happens once, and the page tells the truth, with double presses and lost requests and answers.

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { CallName } from '../../src/protocol/routes.ts';
import { backgroundShell, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { limitReached } from '../away/limited.ts';
import { untilFile } from '../cli/support.ts';
import { HOLD, holding, startProject, worktreeWith } from '../merge/rig.ts';
import { startRed } from '../pull-requests/rig.ts';
import { commandTo } from '../remote/rig.ts';
import { withTailscale } from '../remote/tailnet.ts';
import { Random } from '../simulation/random.ts';
import { codexEnvironment } from '../support/codex.ts';
import { type Host, startHost } from '../support/host.ts';
import { writeClaudeSession } from '../support/long-session.ts';
import { mcpThatNeedsSignIn } from '../support/mcp-sign-in.ts';
import { askedIn, waitingIn } from '../support/thread.ts';
import { approve, RIGS, shop } from '../thread-tools/rigs.ts';
import {
  commitAll,
  git,
  inRepository,
  PULL_REQUEST,
  read,
  runs,
  standIn,
  withRemote,
  write,
} from '../workspace/repos.ts';
import { appIn, gone, newPage, sees } from './browser.ts';
import { ACTIONS, unsteady } from './unsteady.ts';

const SEED = Number(process.env.SEED ?? 1);
const NOT_IN_THE_PAGE: CallName[] = ['shutDown', 'backUp', 'createSignInLink', 'callTool', 'postToTrigger'];
const covered = new Set<CallName>();

type Open = (host: Host, threadId?: string) => ReturnType<typeof open>;

async function open(host: Host, threadId: string | undefined, random: Random) {
  const app = appIn(await newPage(host));
  const { page } = app;
  const faults = await unsteady(page, random);
  await page.goto((await host.client.call('createSignInLink', { threadId })).url);
  await faults.settled('signIn');
  const dialog = page.getByRole('dialog').last();
  return {
    ...app,
    ...faults,
    dialog,
    inDialog: (name: string | RegExp) => dialog.getByRole('button', { name, exact: true }),
    item: (name: string) => page.getByRole('menuitem', { name, exact: true }),
    threads: async () => (await host.client.call('listThreads')).threads,
  };
}

/** It fails unless the page did exactly the kinds of action that it `covers`. */
function scenario(title: string, covers: CallName[], play: (open: Open) => Promise<void>) {
  const random = new Random(SEED * 1000 + covered.size);
  for (const name of ['signIn', ...covers]) covered.add(name);
  test(`${title} (seed ${SEED})`, async () => {
    let opened: Awaited<ReturnType<Open>>;
    await play(async (host, threadId) => {
      opened = await open(host, threadId, random);
      return opened;
    });
    expect(await opened.finish()).toEqual(['signIn', ...covers].sort());
  });
}

test('every action is in a scenario here, or is not in the page', () => {
  expect([...covered, ...NOT_IN_THE_PAGE].sort()).toEqual([...ACTIONS].sort());
  const web = path.resolve(import.meta.dirname, '../../src/web');
  const files = fs.readdirSync(web, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const source = files.map((file) => read(web, file)).join();
  expect(NOT_IN_THE_PAGE.filter((name) => source.includes(`'${name}'`))).toEqual([]);
});

scenario(
  'a thread is started, answered and steered',
  [
    'setTrust',
    'createThread',
    'uploadAttachment',
    'sendMessage',
    'answerRequest',
    'updateMessage',
    'withdrawMessage',
    'restoreMessage',
    'sendMessageNow',
    'resumeQueue',
    'stop',
    'stopTask',
  ],
  async (open) => {
    const host = await startHost({
      work: [use(shell('echo ran >> runs')), say('Working', gate())],
      serve: [use(backgroundShell(untilFile('never'))), say('Serving.')],
    });
    const settings = {
      hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] },
    };
    write(host.cwd, { '.claude/settings.json': JSON.stringify(settings), '.git/HEAD': 'ref: refs/heads/main\n' });
    const { page, press, message, button, inDialog, item, queue, timeline, request, status, threads } =
      await open(host);
    await button('Choose a folder').click();
    await page.getByRole('combobox').fill(`${host.cwd}/`);
    await page.getByText('Use project').click();
    await message.fill('##work');
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('1') });
    await sees(page, 'a.txt');
    await press(button('Send'));
    await press(inDialog('Trust folder'), 'setTrust', 'createThread', 'uploadAttachment', 'sendMessage');
    await press(button('Allow once'), 'answerRequest');
    await sees(timeline, 'Working');
    await gone(request);
    expect([read(host.cwd, 'runs'), (await threads()).length]).toEqual(['ran\n', 1]);

    const thread = await host.follow((await threads())[0].id);
    const waiting = async () => waitingIn(await thread.load()).join(' ');
    for (const text of ['##one', '##serve']) {
      await message.fill(text);
      await press(button('Queue'), 'sendMessage');
    }
    await press(button('Withdraw').first(), 'withdrawMessage');
    await gone(queue.getByText('##one'));
    expect(await waiting()).toBe('##serve,queued');
    await press(button('Undo'), 'restoreMessage');
    await button('Edit or move').first().click();
    await item('Edit').click();
    await page.getByRole('textbox', { name: 'Text' }).fill('##edited');
    await press(inDialog('Save'), 'updateMessage');
    await sees(queue, '##edited');
    await press(button('Stop'), 'stop');
    await status('Paused');
    expect(await waiting()).toBe('##edited,held ##serve,held');

    await press(button('Send only this').first(), 'sendMessageNow');
    await sees(timeline, 'edited-0');
    await press(button('Resume queue'), 'resumeQueue');
    await press(button('Allow once'), 'answerRequest');
    await sees(timeline, 'Serving.');
    await press(page.locator('.stop-task').first(), 'stopTask');
    await status('Idle');
    expect((await thread.load()).turns.map(askedIn).filter(Boolean)).toEqual(['##work', '##edited', '##serve']);
  },
);

scenario(
  'a turn is rewound, brought back, forked and shipped',
  ['rewind', 'undoRewind', 'forkThread', 'updateThread', 'deleteThread', 'commit', 'push', 'createPullRequest'],
  async (open) => {
    const host = await startHost(
      { edit: runs('echo two > a.txt') },
      inRepository({ 'a.txt': 'one\n' }, { setUp: withRemote }),
    );
    write(host.home, { 'gh-view': JSON.stringify(PULL_REQUEST) });
    git(host.cwd, 'switch', '-qc', 'work');
    const thread = await host.thread({ title: 'Work' });
    await thread.send('##first');
    await thread.send('##edit');
    await thread.ended(2);
    const { page, press, button, inDialog, dialog, item, timeline, sidebar, threads } = await open(host, thread.id);
    await button('Rewind to before this turn').last().click();
    await press(inDialog(/^Rewind/), 'rewind');
    await gone(timeline.getByText('##edit'));
    expect((await thread.load()).turns).toHaveLength(1);
    await button('Undo the rewind').click();
    await press(inDialog('Undo'), 'undoRewind');
    await sees(timeline, 'Done.');
    expect([(await thread.load()).turns.length, read(host.cwd, 'a.txt')]).toEqual([2, 'two\n']);

    await button('Changes').click();
    await button('Commit').click();
    await dialog.getByLabel('Commit message').fill('Say two');
    await press(inDialog('Commit 1 file'), 'commit');
    await sees(page, /^Committed/);
    await button(/^Push/).click();
    await press(inDialog(/^Push/), 'push');
    await sees(page, /^Pushed/);
    expect(git(host.home, '-C', 'remote.git', 'log', '--format=%s', 'work')).toBe('Say two\nCommit');
    await button('Pull request').click();
    await press(inDialog(/^(Push and open|Open)/), 'createPullRequest');
    await button(/^Pull request #7/).waitFor();
    expect(read(host.home, 'gh-calls').match(/pr create/g)).toHaveLength(1);

    await press(button('Fork from here').last(), 'forkThread');
    await sees(page.getByRole('heading', { level: 1 }), 'Work (fork)');
    await button('Thread actions').click();
    await press(item('Pin thread'), 'updateThread');
    await sees(sidebar, 'Pinned');
    expect(await threads()).toHaveLength(2);
    await button('Thread actions').click();
    await item('Delete thread').click();
    await press(inDialog('Delete'), 'deleteThread');
    await gone(sidebar.getByText('Work (fork)'));
    expect(await threads()).toMatchObject([{ title: 'Work' }]);
  },
);

scenario(
  'a thread is scheduled, carried on, given a terminal and moved',
  ['createSchedule', 'updateSchedule', 'deleteSchedule', 'carryOn', 'openTerminal', 'closeTerminal', 'moveThread'],
  async (open) => {
    const options = { setUp: (place) => codexEnvironment(place), config: { defaultAgent: 'codex' } };
    const host = await startHost({ big: [limitReached(4_000_000_000)] }, options);
    const thread = await host.thread();
    const { page, press, settled, message, button, inDialog, region } = await open(host, thread.id);
    const planned = async () => (await thread.call('listSchedules')).schedules;
    await message.fill('Check the build');
    await button('Schedule a message').click();
    await page.getByLabel('Repeat').selectOption('Every week');
    await press(inDialog('Schedule'), 'createSchedule');
    await press(button('Pause schedule'), 'updateSchedule');
    await sees(region('Schedules'), 'Paused');
    expect(await planned()).toMatchObject([{ paused: true }]);
    await button('Remove schedule').click();
    await press(inDialog('Remove'), 'deleteSchedule');
    await gone(region('Schedules'));
    await thread.send('##big');
    await press(button('Continue after the limit resets'), 'carryOn');
    await sees(region('Schedules'), 'Continue after the usage limit');
    expect(await planned()).toHaveLength(1);

    await message.press('ControlOrMeta+;');
    await settled('openTerminal');
    await press(button('End the shell and its programs'), 'closeTerminal');
    await gone(region('Terminal'));
    expect(await thread.call('getTerminal')).toMatchObject({ open: false });

    const moved = path.join(host.home, 'moved');
    fs.renameSync(host.cwd, moved);
    await page.reload();
    await button('Choose folder').click();
    await page.getByRole('combobox').fill(`${moved}/`);
    await press(button('Use this folder'), 'moveThread');
    await gone(button('Choose folder'));
    expect((await thread.load()).cwd).toBe(moved);
  },
);

scenario('a limit is set, and the thread goes on past it', ['setLimits', 'goOn'], async (open) => {
  const host = await startHost();
  const thread = await host.thread();
  const { press, button, item, dialog, inDialog, status } = await open(host, thread.id);
  await button('Thread actions').click();
  await item('Limits…').click();
  await dialog.getByLabel('Automatic turns since you last wrote').fill('1');
  await press(inDialog('Save'), 'setLimits');
  await thread.call('createTrigger', { until: 'true', text: '##first' });
  await thread.ended(1);
  await thread.call('createTrigger', { until: 'true', text: '##second' });
  await status('Paused');
  await press(button('Go on'), 'goOn');
  await status('Idle');
  expect(host.model.count('second')).toBe(1);
});

scenario('a trigger is added and stopped', ['createTrigger', 'stopTask'], async (open) => {
  const host = await startHost();
  const thread = await host.thread();
  const { press, button, item, dialog, inDialog, status } = await open(host, thread.id);
  await button('Thread actions').click();
  await item('Add a trigger').click();
  await dialog.getByLabel('Command', { exact: true }).fill('false');
  await dialog.getByLabel('Then tell it').fill('Go on.');
  await press(inDialog('Add trigger'), 'createTrigger');
  await status('Watching');
  expect((await thread.call('listTriggers')).triggers).toHaveLength(1);
  await press(button('Stop When "false" succeeds'), 'stopTask');
  await status('Idle');
});

scenario(
  'a dev server is run and stopped, and a task is marked as one',
  ['startDevServer', 'stopDevServer', 'updateTask'],
  async (open) => {
    const plays = { serve: [use(backgroundShell(untilFile('never'), 'Watch')), say('Watching.')] };
    const host = await startHost(plays, inRepository());
    const thread = await host.thread();
    await thread.call('startDevServer', { command: 'echo ran >> runs; sleep 600' });
    await expect.poll(() => read(host.cwd, 'runs')).toBe('ran\n');
    await thread.send('##serve');
    const { press, button, region, tasks, status } = await open(host, thread.id);
    await press(button('Restart the dev server'), 'startDevServer');
    await expect.poll(() => read(host.cwd, 'runs')).toBe('ran\nran\n');
    await press(button('Stop the dev server'), 'stopDevServer');
    await gone(region('Servers'));
    await tasks.getByRole('button', { name: 'Watch', exact: true }).click();
    await press(button('Mark as a dev server'), 'updateTask');
    await status('Serving');
    expect(read(host.cwd, 'runs')).toBe('ran\nran\n');
  },
);

scenario(
  'machines and devices come and go',
  ['addMachine', 'reconnectMachine', 'removeMachine', 'createPairingLink', 'revokeDevice'],
  async (open) => {
    const far = await startHost();
    const { command, program } = commandTo(far);
    const bridge = [...command, program, 'bridge'].map((word) => `'${word}'`).join(' ');
    const host = await startHost({}, { setUp: ({ home }) => standIn(home, 'ssh', `[ ! -f ~/cut ] && exec ${bridge}`) });
    const { page, press, button, inDialog, dialog, item } = await open(host);
    const machines = async () => (await host.client.call('listMachines')).machines;
    await button('Import, machines and devices').click();
    await item('Machines').click();
    await dialog.getByLabel('Name').fill('work');
    await dialog.getByLabel('SSH destination').fill('box');
    await press(inDialog('Add'), 'addMachine');
    await sees(dialog, /^Connected$/);
    write(host.home, { cut: '' });
    far.killAll(/ bridge/);
    await press(inDialog('Try now'), 'reconnectMachine');
    await sees(dialog, /^Unreachable$/);
    await inDialog('Remove work').click();
    await press(inDialog('Remove'), 'removeMachine');
    await gone(inDialog('Remove work'));
    expect([await machines(), await page.getByRole('alert').count()]).toEqual([[], 0]);
    await inDialog('Close').click();

    await button('Import, machines and devices').click();
    await item('Devices').click();
    await press(inDialog('Pair a device'), 'createPairingLink');
    await page.getByRole('img', { name: /QR code/ }).waitFor();
    const { url } = await host.client.call('createPairingLink', {});
    await host.client.call('signIn', { code: url.split('code=')[1], name: 'Phone' });
    await inDialog('Revoke Phone').click();
    await press(inDialog('Revoke'), 'revokeDevice');
    await gone(inDialog('Revoke Phone'));
    expect((await host.client.call('listDevices')).devices).toHaveLength(1);
    expect(await page.getByRole('alert').count()).toBe(0);
  },
);

scenario('Tailscale is turned on and off', ['startTailscale', 'createPairingLink', 'stopTailscale'], async (open) => {
  const host = await startHost({}, { setUp: withTailscale });
  const { page, press, button, inDialog, item } = await open(host);
  await button('Import, machines and devices').click();
  await item('Devices').click();
  await press(inDialog('Pair through Tailscale'), 'startTailscale', 'createPairingLink');
  await page.getByRole('img', { name: /QR code/ }).waitFor();
  await inDialog('Turn off Tailscale Serve').click();
  await press(inDialog('Stop serving'), 'stopTailscale');
  await inDialog('Pair through Tailscale').waitFor();
  await gone(page.getByRole('img', { name: /QR code/ }));
  expect((await host.client.call('listDevices')).tailscale).toBeUndefined();
  expect(await page.getByRole('alert').count()).toBe(0);
});

scenario(
  'notifications are tried, sessions are imported, a message is taken back, and the demo runs',
  ['testNotification', 'subscribePush', 'unsubscribePush', 'startImport', 'cancelImport', 'cancelCall', 'startDemo'],
  async (open) => {
    const host = await startHost();
    writeClaudeSession(host, 2, 'Fix the parser');
    const { page, press, button, inDialog, dialog, send, queue, sidebar, threads } = await open(host);
    await button('Notifications').click();
    await press(inDialog(/test/i), 'testNotification');
    expect((await host.client.call('listNotifications', {})).notifications).toHaveLength(1);
    await page.context().grantPermissions(['notifications']);
    await page.evaluate(fakePushService, `${host.model.url.replace('http', 'https')}/push`);
    await press(inDialog('Turn on'), 'subscribePush');
    await sees(dialog, 'even while the page is closed');
    await press(inDialog('Turn off'), 'unsubscribePush');
    await inDialog('Turn on').waitFor();
    await inDialog('Close').click();

    // So short an import would be over before it could be stopped.
    await page.route('**/api/imports/*from=*', async (route) => {
      const response = await route.fetch();
      await route.fulfill({ json: { ...(await response.json()), state: 'running' } });
    });
    await button('Import sessions').click();
    await dialog.getByRole('checkbox', { name: /Fix the parser/ }).check();
    await press(inDialog('Import 1 session'), 'startImport');
    await sees(dialog, 'Imported · 2 turns');
    await press(inDialog('Stop importing'), 'cancelImport');
    await page.unroute('**/api/imports/*from=*');
    await inDialog('Open').click();
    expect(await threads()).toHaveLength(1);

    await page.route('**/messages', (route) => route.abort());
    await send('##never');
    await press(button('Discard'), 'cancelCall');
    await gone(queue);
    expect(host.model.count('never')).toBe(0);

    await button('New thread').click();
    await press(button('Run the demo'), 'startDemo');
    await sees(sidebar, /Scripted/);
    expect(await threads()).toHaveLength(2);
  },
);

/** A test's browser reaches none. */
function fakePushService(endpoint: string) {
  const keys = { p256dh: `B${'A'.repeat(86)}`, auth: 'A'.repeat(22) };
  const subscription = { endpoint, toJSON: () => ({ endpoint, keys }), unsubscribe: async () => true };
  Object.assign(PushManager.prototype, {
    subscribe: async () => subscription,
    getSubscription: async () => subscription,
  });
}

scenario('a worktree is updated and merged', ['updateFromBase', 'merge', 'cancelMerge'], async (open) => {
  const host = await startProject({ '.afterturn.json': JSON.stringify({ check: HOLD }) });
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'work' });
  commitAll(host.cwd, { 'main.txt': 'main' });
  const { press, button, inDialog, region } = await open(host, thread.id);
  await press(button('Update from main'), 'updateFromBase');
  await sees(region('Branch'), '2 ahead');
  const hold = holding(host);
  await button('Merge…').click();
  await press(inDialog('Merge'));
  await press(inDialog('Approve and run'), 'merge');
  await expect.poll(hold.isReached).toBe(true);
  await press(button('Cancel merge'), 'cancelMerge');
  hold.release();
  await button('Merge…').click();
  await press(inDialog('Merge'), 'merge');
  await sees(region('Branch'), /^Merged into main/);
  expect(git(host.cwd, 'reflog', 'main').match(/merge by Afterturn/g)).toHaveLength(1);
});

scenario('a worktree is made ready and removed', ['runSetup', 'copyIgnoredFiles', 'removeWorktree'], async (open) => {
  const host = await startProject();
  write(host.cwd, { 'env.local': 'secret' });
  const thread = await worktreeWith(host, 'work', {}, { setup: 'echo ran >> ~/setups; test $(wc -l < ~/setups) = 2' });
  const { page, press, button, inDialog, region, dialog } = await open(host, thread.id);
  await press(button('Run again'), 'runSetup');
  await sees(region('Setup'), 'Setup done');
  await press(button('Include'), 'copyIgnoredFiles');
  await gone(region('Ignored files'));
  expect([read(host.home, 'setups'), read(thread.root, 'env.local')]).toEqual(['ran\nran\n', 'secret']);
  await page.keyboard.press('Control+k');
  await page.getByRole('option', { name: 'Worktrees', exact: true }).click();
  await inDialog('Remove…').click();
  await press(inDialog('Remove'), 'removeWorktree');
  await sees(dialog, 'There are no worktrees.');
});

scenario(
  'changes are viewed and discarded, and the agent is asked',
  ['askQuestion', 'cancelQuestion', 'markViewed', 'discard', 'draftText'],
  async (open) => {
    const held = gate();
    const host = await startHost(
      { side: [say('Blue.')], slow: [say('Well', held)], other: [say('Say two')] },
      inRepository({ 'a.txt': 'one\n', 'b.txt': 'one\n' }),
    );
    write(host.cwd, { 'a.txt': 'two\n', 'b.txt': 'two\n' });
    const thread = await host.thread();
    const { page, press, button, inDialog, dialog, message, region } = await open(host, thread.id);
    await message.fill('/btw ##side');
    await press(button('Send'), 'askQuestion');
    await sees(region('Side question'), 'Blue.');
    await message.fill('/btw ##slow');
    await button('Send').click();
    await held.reached;
    await press(button('Cancel the question'), 'cancelQuestion');

    await button('Changes').click();
    const card = (name: string) => page.getByRole('article', { name });
    await press(card('b.txt').getByRole('button', { name: "Discard this file's change" }), 'discard');
    await gone(card('b.txt'));
    await card('a.txt').getByRole('button', { name: 'Viewed' }).click();
    await press(button('Commit'), 'markViewed');
    await press(inDialog('Draft with the agent'), 'draftText');
    await expect.poll(() => dialog.getByLabel('Commit message').inputValue()).toBe('Say two');
    expect([host.model.count('side'), host.model.count('other'), read(host.cwd, 'b.txt')]).toEqual([1, 1, 'one\n']);
  },
);

scenario('settings are changed', ['changeConfig', 'changeProjectFile'], async (open) => {
  const host = await startHost({}, inRepository({ 'a.txt': 'a' }));
  const { id } = await host.client.call('createThread', { cwd: host.cwd });
  const { page, press, button, inDialog, dialog } = await open(host, id);
  await button('Settings').click();
  await page.getByRole('link', { name: 'Notifications' }).click();
  await button('Add a webhook').click();
  await dialog.getByLabel('URL').fill('http://127.0.0.1/hook');
  await press(inDialog('Save'), 'changeConfig');
  await gone(dialog);
  await page.getByRole('link', { name: 'Project', exact: true }).click();
  await page.getByLabel('Check command').fill('true');
  await press(button('Save'), 'changeProjectFile');
  await page.getByText('Saved', { exact: true }).waitFor();
  expect((await host.client.call('getConfig')).values.notify).toHaveLength(1);
  expect(JSON.parse(read(host.cwd, '.afterturn.json'))).toEqual({ check: 'true' });
});

scenario('a file is saved', ['saveFile'], async (open) => {
  const host = await startHost({}, inRepository({ 'a.txt': 'a' }));
  const { id } = await host.client.call('createThread', { cwd: host.cwd });
  const { page, press, button } = await open(host, id);
  await button('Files').click();
  await button('a.txt').click();
  await page.getByRole('textbox', { name: 'Text of a.txt' }).fill('b');
  await press(button('Save'), 'saveFile');
  await button('Saved').waitFor();
  expect(read(host.cwd, 'a.txt')).toBe('b');
});

scenario(
  'a pull request is sent to the agent, kept green and merged',
  ['sendPullRequestFeedback', 'keepGreen', 'stopTask', 'mergePullRequest'],
  async (open) => {
    const { host, project, thread } = await startRed('github');
    const { page, press, button, inDialog, timeline } = await open(host, thread.id);
    await button(/^Pull request #7/).click();
    await press(button(/^Send (to agent|again): the log/), 'sendPullRequestFeedback');
    await sees(timeline, 'other-0');
    await button('Keep it green…').click();
    await press(inDialog('Turn on'), 'keepGreen');
    await press(button('Stop keeping it green'), 'stopTask');
    await button('Merge #7…').click();
    await press(inDialog('Merge'), 'mergePullRequest');
    await sees(page, 'Merged #7.');
    expect(await thread.load()).toMatchObject({ turns: [{ origin: 'agent' }], tasks: [{ status: 'stopped' }] });
    expect(project.requests.filter((request) => request.startsWith('PUT'))).toHaveLength(1);
  },
);

scenario(
  "a thread's MCP servers are repaired, and its agent is restarted",
  ['reconnectMcpServer', 'startMcpSignIn', 'finishMcpSignIn', 'restartAgent'],
  async (open) => {
    const tickets = { url: await mcpThatNeedsSignIn() };
    const host = await startHost(
      {},
      { setUp: (place) => RIGS.claude.configure(place, { shop: shop(place.home), tickets }) },
    );
    const { id } = await host.client.call('createThread', { cwd: host.cwd });
    const { press, button, item, dialog, inDialog } = await open(host, id);
    const server = (name: string) => dialog.getByRole('listitem', { name });
    await button('Thread actions').click();
    await item('Tools and skills…').click();
    await press(server('shop').getByRole('button', { name: 'Reconnect' }), 'reconnectMcpServer');
    await press(inDialog('Sign in'), 'startMcpSignIn');
    await dialog.getByRole('textbox').fill(await approve(await dialog.getByRole('link').getAttribute('href')));
    await press(inDialog('Finish signing in'), 'finishMcpSignIn');
    await sees(server('tickets'), 'Connected');
    await press(inDialog('Restart the agent'), 'restartAgent');
    await sees(dialog, 'The agent was restarted.');
  },
);

scenario(
  'an account is added, offered its sign-in and removed',
  ['addAccount', 'openAgentTerminal', 'closeAgentTerminal', 'removeProfile'],
  async (open) => {
    const host = await startHost();
    const { page, press, button, item, region, dialog, inDialog } = await open(host);
    await page.goto(`${host.url}/settings/agents`);
    await button('Add an account').click();
    await page.getByLabel('Name of the account').fill('Work');
    await press(inDialog('Save'), 'addAccount', 'openAgentTerminal');
    await sees(dialog, 'CLAUDE_CONFIG_DIR');
    await press(inDialog('End the shell'), 'closeAgentTerminal');
    await button('More for Claude (Work)').click();
    await item('Remove…').click();
    await press(inDialog('Remove'), 'removeProfile');
    await gone(region('Claude (Work)'));
    expect((await host.client.call('getConfig')).values.agents ?? {}).toEqual({});
  },
);
