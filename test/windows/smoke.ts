// `npm run test:windows`: the built product and the real Pi on Node for Windows, under Wine. Claude, git and the
// terminal do not run there.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../../src/client/client.ts';
import { nodeTransport } from '../../src/client/node-transport.ts';
import { startScriptedModel } from '../../src/scripted/model.ts';
import { gate, say, tool, use } from '../../src/scripted/steps.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { followTestThread, outline } from '../support/thread.ts';
import { startWindows } from './wine.ts';

/** A step starts several programs, and each is slow under Wine. */
const STEP_MS = 3 * PATIENCE_MS;
const POLL_MS = 100;

/** What a failure prints. */
const evidence: (() => string)[] = [];

async function step<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const fail = (error: unknown) => {
    console.error(`failed: ${name}\n`, error);
    for (const read of evidence) console.error(`---\n${read()}`);
    return process.exit(1);
  };
  const timer = setTimeout(fail, STEP_MS, 'It ran out of time.');
  const result = await work().catch(fail);
  clearTimeout(timer);
  console.log(`ok: ${name}`);
  return result;
}

// A signal alone would skip the clean-up at exit.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

const [first, second] = [gate(), gate()];
const model = await startScriptedModel({
  greet: [say('Grüße ✓')],
  write: [use(tool('write', { path: 'notes\\grüße.txt', content: 'Grüße' }))],
  long: [say('one ', first, 'two ', second, 'three')],
  endless: [say('working ', gate())],
});
const windows = await step('Wine starts', () => startWindows(model.url));
const { afterturn, paths } = windows;
evidence.push(
  () => (fs.existsSync(paths.log) ? fs.readFileSync(paths.log, 'utf8') : 'There is no log.'),
  () => windows.programs().join('\n'),
);
const json = async (...args: string[]) => JSON.parse(await afterturn(...args, '--json'));

// A Pi that ended by itself would not show whether Afterturn can end it.
const NEVER_ENDS =
  "export default (pi) => pi.on('session_shutdown', () => new Promise(() => setInterval(() => {}, 1000)));";
fs.writeFileSync(path.join(windows.home, '.pi/agent/extensions/never-ends.ts'), NEVER_ENDS);

let daemon = await step('the daemon starts in the background', () => json('daemon', 'start'));
const token = fs.readFileSync(paths.token, 'utf8').trim();
const client = new Client({ url: () => daemon.url, token, transport: nodeTransport });

const thread = await step('`run` gets an answer from Pi, which starts from a .cmd file', async () => {
  assert.equal((await afterturn('run', '--agent', 'pi', '##greet')).trim(), 'Grüße ✓');
  const [{ id, cwd }] = (await client.call('listThreads')).threads;
  assert.equal(cwd, 'C:\\Mein Büro');
  return followTestThread(client, id);
});
evidence.push(() => JSON.stringify(thread.view));

await step('Pi writes a file once it is allowed to', async () => {
  const file = path.join(windows.project, 'notes/grüße.txt');
  await thread.send('##write');
  const request = await thread.request();
  assert.equal(fs.existsSync(file), false);
  await thread.call('answerRequest', { requestId: request.id, decision: 'allow' });
  await thread.ended(2);
  assert.equal(fs.readFileSync(file, 'utf8'), 'Grüße');
});

await step('a reply and the queue live through a kill of the daemon', async () => {
  await thread.send('##long');
  await thread.saying('one');
  await thread.send('##next');
  const { runnerPid } = await client.call('status');
  await windows.run(['taskkill', '/F', '/PID', String(daemon.pid)]);
  first.open();
  await second.reached;
  daemon = await json('daemon', 'start');
  await thread.saying('one two');
  second.open();
  assert.deepEqual(outline(await thread.ended(4)).slice(2), [
    ['user', 'completed', '##long', 'one two three'],
    ['user', 'completed', '##next', 'next-0'],
  ]);
  assert.deepEqual([(await client.call('status')).runnerPid, model.count('long')], [runnerPid, 1]);
});

await step('`daemon stop` in mid-reply leaves no program running', async () => {
  await thread.send('##endless');
  await thread.saying('working');
  assert.match(windows.programs().join(), /pi\.cmd/);
  assert.match(await afterturn('daemon', 'stop'), /^Stopped the daemon and every agent/);
  // Linux lists a process for a moment after Wine has ended it.
  while (windows.programs().length) await sleep(POLL_MS);
});

const migrationCopy = `${paths.database}.format-1.0.backup`;

await step('the next daemon has the thread, and Pi resumes its session', async () => {
  fs.copyFileSync(paths.database, migrationCopy);
  daemon = await json('daemon', 'start');
  await thread.send('##again');
  assert.deepEqual(outline(await thread.ended(6)).slice(4), [
    ['user', 'cancelled', '##endless', 'working'],
    ['user', 'completed', '##again', 'again-0'],
  ]);
  assert.match(JSON.stringify((await model.requested('again')).body), /one two three/);
});

// Windows refuses to delete a file that is still open.
await step('deleting the thread deletes the copy that a migration left of it', async () => {
  await thread.call('deleteThread');
  assert.equal(fs.existsSync(migrationCopy), false);
});

process.exit(0);
