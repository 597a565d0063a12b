// What a thread shows of real ACP agents, beyond the contract.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { after, fail, gate, reply, say, shell, subagent, think, tool, use } from '../../src/scripted/steps.ts';
import { untilExists } from '../contract/contract.ts';
import { reservePort } from '../support/ports.ts';
import { outline } from '../support/thread.ts';
import { begin, claudeAcp, gemini, geminiEnvironment, opencodeAcp } from './rigs.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const released = (host) => vi.waitUntil(async () => (await host.client.call('status')).liveAgents === 0);
const soonReleased = (rig) => ({ ...rig, config: { ...rig.config, idleReleaseMinutes: 0.005 } });

async function answer(thread, given) {
  const request = await thread.request();
  await thread.call('answerRequest', { requestId: request.id, ...given });
  return request;
}

describe('Gemini CLI', () => {
  test('reasoning, a picture, an edit with its diff, usage and context', async () => {
    const edit = tool('replace', { file_path: 'README.md', old_string: 'Sample', new_string: 'New', instruction: 'x' });
    const { host, thread } = await begin(gemini, { go: [reply(think('**Plan** Edit it.'), use(edit)), say('done')] });
    const picture = await thread.call(
      'uploadAttachment',
      { name: 'dot.png', mediaType: 'image/png' },
      Buffer.from(PIXEL, 'base64'),
    );
    await thread.send('##go', { attachments: [picture] });
    const diffs = [{ path: 'README.md', change: 'edit', added: 1, removed: 1 }];
    const request = await answer(thread, { decision: 'allow' });
    // Its "Allow for this session" does not say that it allows every edit.
    expect([request.diffs, request.always]).toMatchObject([diffs, undefined]);
    const { turns, context } = await thread.ended(1);
    expect(turns[0].items).toMatchObject([
      { kind: 'user' },
      { kind: 'reasoning', text: expect.stringContaining('Edit it.') },
      { kind: 'tool', category: 'edit', status: 'completed', diffs },
      { kind: 'text', text: 'done' },
    ]);
    expect(turns[0].usage).toMatchObject({ inputTokens: 1600, cacheReadTokens: 400, outputTokens: 100 });
    expect(context.usedTokens).toBe(1050);
    expect(JSON.stringify((await host.model.requested('go')).body)).toContain(PIXEL);
  });

  test('mode and model change mid-thread, and a slash command runs', async () => {
    const plays = { go: [use(gemini.command('touch made.txt')), say('done')] };
    const { host, thread } = await begin(gemini, plays, { mode: 'yolo' });
    await thread.send('##go');
    await thread.ended(1);
    await thread.call('updateThread', { mode: null, model: 'gemini-3.8-flash' });
    await thread.send('##go');
    await answer(thread, { decision: 'deny' });
    await thread.ended(2);
    await thread.send('/about');
    const view = await thread.ended(3);
    expect(outline(view).map((turn) => turn[3])).toEqual(['done', 'done', expect.stringContaining('gemini-3.8-flash')]);
    expect([view.settings.mode, view.resolved]).toEqual([undefined, { mode: 'default', model: 'gemini-3.8-flash' }]);
    const catalog = await host.client.call('getCatalog', { agent: 'gemini' });
    expect([catalog.modes.map(({ id }) => id), catalog.commands.map(({ name }) => name)]).toEqual([
      expect.arrayContaining(['default', 'yolo']),
      expect.arrayContaining(['about']),
    ]);
  });

  test('a mode that it lacks holds the message and names those that it has', async () => {
    const { thread } = await begin(gemini, {}, { mode: 'wild' });
    await thread.send('##go');
    const { queue } = await thread.until((view) => view.queue[0]?.state === 'held');
    expect(queue[0].heldReason).toMatch(/"wild".*Choose one of: default, autoEdit/);
  });

  test('a retry shows while it lasts, and a refused key says how to sign in', async () => {
    let tries = 0;
    const held = gate();
    const { thread } = await begin(gemini, {
      go: [() => (tries++ ? after(held, say('whole')) : fail(503))],
      next: [fail(401, 'bad key')],
    });
    await thread.send('##go');
    await thread.until(({ activity }) => activity?.reason === 'scripted 503');
    held.open();
    await thread.send('##next');
    const { turns } = await thread.ended(2);
    expect(turns[0].items.map(({ text }) => text)).toEqual(['##go', 'whole']);
    expect(turns[1].failure).toEqual({ code: 'signed_out', message: expect.stringMatching(/bad key.*GEMINI_API_KEY/) });
  });

  test('a session that is gone gives a notice and a hand-over', async () => {
    const { host, thread } = await begin(soonReleased(gemini));
    await thread.send('##go');
    await thread.ended(1);
    await released(host);
    fs.rmSync(path.join(host.home, '.gemini/tmp'), { recursive: true });
    await thread.send('##next');
    expect((await thread.ended(2)).turns[1].items).toMatchObject([
      { kind: 'user' },
      { kind: 'notice', text: expect.stringContaining('could not resume') },
      { text: 'next-0' },
    ]);
    expect((await host.model.requested('next')).text).toContain('Agent: go-0');
  });

  test.for(['gemini-api-key', 'oauth-personal'])('signed out of %s, it is told so and offers no login', async (way) => {
    // It takes its first line of input for a sign-in code, and the proxy keeps its try at that on loopback.
    const setUp = (place) => ({
      ...geminiEnvironment(place, way),
      GEMINI_API_KEY: undefined,
      HTTPS_PROXY: place.modelUrl,
    });
    const { host, thread } = await begin({ ...gemini, setUp });
    const fix = expect.stringContaining('Run `gemini` in a terminal');
    expect(await host.client.call('checkAgent', { agent: 'gemini' })).toMatchObject({ state: 'signed_out', fix });
    expect(host.processes().filter(({ command }) => gemini.process.test(command))).toEqual([]);
    await thread.send('##go');
    expect((await thread.until((view) => view.queue[0]?.state === 'held')).queue[0].heldReason).toEqual(fix);
  });
});

describe('claude-agent-acp', () => {
  const rig = claudeAcp(2);

  test('a question takes an option or words of the user’s own', async () => {
    const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
    const questions = ['Roof?', 'Door?'].map((question) => ({
      question,
      header: question,
      options,
      multiSelect: false,
    }));
    const { host, thread } = await begin(rig, { go: [use(tool('AskUserQuestion', { questions }))] });
    await thread.send('##go');
    const request = await answer(thread, { answers: { question_0: ['Blue'], question_1: ['Ochre'] } });
    const texts = ['Please answer the following questions.\nRoof?', 'Door?'];
    expect(request.questions).toMatchObject(texts.map((text) => ({ text, options })));
    expect((await host.model.requested('go', 2)).results[0].text).toMatch(/"Roof\?"="Blue".*"Door\?"="Ochre"/);
  });

  test('"always" shows what it grants, and the mode that follows becomes the thread’s', async () => {
    const write = (name) => use(tool('Write', { file_path: name, content: 'a\n' }));
    const { thread } = await begin(rig, { go: [write('one.txt'), write('two.txt'), say('done')] });
    await thread.send('##go');
    const request = await answer(thread, { decision: 'allow_always' });
    expect(request).toMatchObject({
      always: expect.stringContaining('all edits'),
      diffs: [{ change: 'add', added: 1 }],
    });
    const view = await thread.ended(1);
    expect([outline(view)[0][3], view.settings.mode]).toEqual(['done', 'acceptEdits']);
  });

  test('a plan is approved with a way to go on, and a task list shows', async () => {
    const todo = tool('TaskCreate', { subject: 'Paint', description: 'Paint it', activeForm: 'Painting' });
    const plays = { go: [use(tool('ExitPlanMode', { plan: '# Paint it' })), use(todo), say('done')] };
    const { thread } = await begin(rig, plays, { mode: 'plan' });
    await thread.send('##go');
    expect(await answer(thread, { decision: 'allow' })).toMatchObject({ kind: 'plan', plan: '# Paint it' });
    const { turns, settings } = await thread.ended(1);
    expect(settings.mode).toBe('default');
    expect(turns[0].items.find(({ entries }) => entries).entries).toEqual([{ text: 'Paint', status: 'pending' }]);
  });

  test('model and effort reach the model, and compaction leaves a notice', async () => {
    const { host, thread } = await begin(rig);
    await thread.send('##go');
    await thread.ended(1);
    await thread.call('updateThread', { model: 'sonnet', effort: 'low' });
    await thread.send('##next');
    const { body } = await host.model.requested('next');
    expect([body.model, body.output_config.effort]).toEqual([expect.stringContaining('sonnet'), 'low']);
    await thread.send('/compact');
    const { turns, costUsd } = await thread.ended(3);
    expect(turns[2].items[1]).toMatchObject({ kind: 'notice', text: 'The context was compacted.' });
    expect([turns[0].usage.costUsd > 0, costUsd > turns[0].usage.costUsd]).toEqual([true, true]);
  });

  test('a background command is a task with its output, and the cause of the turn that follows', async () => {
    const { host, thread } = await begin(rig, rig.continuation('proceed', say('woke')));
    await thread.send('##go');
    const { status, tasks, turns } = await thread.ended(1);
    expect([status, tasks]).toMatchObject(['background', [{ kind: 'shell', itemId: turns[0].items[1].id }]]);
    fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
    const view = await thread.ended(2);
    expect(view.tasks).toMatchObject([{ status: 'completed', output: expect.stringMatching(/^finished\n/) }]);
    expect(view.turns[1].cause).toEqual({ text: `\`${untilExists('proceed')}\` finished`, taskIds: [tasks[0].id] });
  });

  test('a background command can be stopped alone', async () => {
    const { host, thread } = await begin(rig, rig.continuation('never', say('woke')));
    await thread.send('##go');
    await thread.call('stopTask', { taskId: (await thread.ended(1)).tasks[0].id });
    await thread.until(({ tasks }) => tasks[0].status === 'stopped');
    await vi.waitUntil(() => !host.processes().some(({ command }) => command.includes('never')));
  });

  test('Stop everything ends background work with no further model call', async () => {
    const { host, thread } = await begin(rig, rig.continuation('never', say('woke')));
    await thread.send('##go');
    await thread.ended(1);
    await thread.call('stop', { scope: 'all' });
    expect((await thread.idle()).tasks).toMatchObject([{ status: 'stopped' }]);
    await released(host);
    expect(host.model.count('wake')).toBe(0);
  });

  test('a subagent asks between turns, has a transcript and ends with its report', async () => {
    const held = gate();
    const { thread } = await begin(rig, {
      go: [use(subagent('child')), say('started')],
      child: [after(held, use(shell('touch made.txt'))), say('the report')],
    });
    await thread.send('##go');
    const [task] = (await thread.ended(1)).tasks;
    held.open();
    expect(await answer(thread, { decision: 'allow' })).toMatchObject({ taskId: task.id, command: 'touch made.txt' });
    const view = await thread.ended(2);
    expect(view.tasks).toMatchObject([{ kind: 'subagent', status: 'completed', summary: 'the report' }]);
    expect(outline(view)[1]).toEqual(['agent', 'completed', '', 'wake-0']);
    thread.follower.loadTranscript(task.id);
    const { transcripts } = await thread.until((loaded) => loaded.transcripts[task.id]);
    expect(transcripts[task.id].items.map(({ kind }) => kind)).toEqual(['user', 'tool', 'text']);
  });

  test('a subagent can be stopped alone, with its request', async () => {
    const held = gate();
    const { thread } = await begin(rig, {
      go: [use(subagent('child')), say('started')],
      child: [after(held, use(shell('touch made.txt')))],
    });
    await thread.send('##go');
    await thread.ended(1);
    held.open();
    await thread.call('stopTask', { taskId: (await thread.request()).taskId });
    expect((await thread.until(({ tasks }) => tasks[0].status === 'stopped')).requests).toEqual([]);
  });
});

test('the server that `opencode acp` opens wants a password, which nothing that it starts gets', async () => {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const go = [use(tool('bash', { command: 'env > seen', description: 'Look' }))];
  const mcp = { mine: { type: 'local', command: ['sh', '-c', 'env > part; mv part seen-by-mcp'] } };
  const { host, thread } = await begin(opencodeAcp(['--port', String(port)], { mcp }), { go });
  // A check opens its session in the home folder.
  expect(await host.client.call('checkAgent', { agent: thread.view.agent })).toMatchObject({ state: 'ready' });
  await thread.send('##go');
  expect(outline(await thread.ended(1))).toEqual([['user', 'completed', '##go', 'go-1']]);
  for (const file of ['seen', 'seen-by-mcp', '../seen-by-mcp'].map((name) => path.join(host.cwd, name))) {
    await vi.waitUntil(() => fs.existsSync(file));
    const seen = fs.readFileSync(file, 'utf8');
    expect([seen.includes('HOME='), /OPENCODE_SERVER_PASSWORD=./.test(seen)]).toEqual([true, false]);
  }
  expect((await fetch(`http://127.0.0.1:${port}/session`)).status).toBe(401);
});
