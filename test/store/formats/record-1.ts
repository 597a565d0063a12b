// Wrote 1.json.gz: a database that a build of commit 2b35e28 made with the real agents, and what that build answered.
// Usage: tsx test/store/formats/record-1.ts THAT_BUILD/dist/afterturn.js
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { gate, say, subagent, use } from '../../../src/scripted/steps.ts';
import { writeFile } from '../../acp/rigs.ts';
import { claudeCalls } from '../../delegation/rig.ts';
import { codexEnvironment } from '../../support/codex.ts';
import { openHost } from '../../support/host.ts';
import { inRepository, write, writes } from '../../workspace/repos.ts';
import { answersOf, HOOKS } from './answers.ts';

const plays = {
  edit: writes('notes.md', 'heron\n'),
  sub: [use(subagent('inner')), say('Started.')],
  slow: [say('Halfway ', gate())],
  delegate: [claudeCalls('start_thread', { agent: 'codex', prompt: '##forbidden' }), say('Delegated.')],
};
const host = await openHost(plays, { ...inRepository({}, { setUp: codexEnvironment }), start: false });
try {
  const permissions = { allow: ['Write', 'mcp__afterturn_threads'], deny: ['Read(.env)'] };
  writeFile(path.join(host.home, '.claude/settings.json'), { permissions });
  write(host.cwd, HOOKS);
  await host.start(process.argv[2]);
  await host.client.call('setTrust', { cwd: host.cwd });

  const worked = await host.thread({ title: 'worked' });
  await worked.send('##edit');
  await worked.until(({ turns }) => turns[0]?.changes);
  await worked.send('##sub');
  await worked.until(({ turns, status }) => turns.length > 1 && status === 'idle');
  await worked.call('createSchedule', { text: 'Daily', cron: '0 9 * * *', timeZone: 'UTC' });
  await worked.call('stop', { scope: 'all' });

  const stopped = await host.thread({ title: 'stopped' });
  await stopped.send('##slow');
  await stopped.saying('Halfway');
  await stopped.send('##held');
  await stopped.call('stop');
  await stopped.idle();

  const setup = await host.thread({ title: 'setup', worktree: true, setup: 'sleep 2; exit 3' });
  await setup.send('##held');
  await setup.idle();

  const children = {};
  for (const title of ['denied', 'unanswered', 'asking']) {
    const parent = await host.thread({ title: `parent of ${title}` });
    await parent.send('##delegate');
    const { tasks } = await parent.until((view) => view.tasks.length && view.turns[0].endedAt);
    children[title] = await host.follow(tasks[0].threadId);
    await children[title].call('updateThread', { title });
    const { id: requestId } = await children[title].request();
    if (title === 'asking') continue;
    if (title === 'denied') await children.denied.call('answerRequest', { requestId, decision: 'deny', message: 'No' });
    else await children.unanswered.call('stop', { scope: 'all' });
    await parent.idle();
  }

  // Ends the agents, and leaves the open question as it is.
  await host.kill('SIGTERM');
  host.killAll(/runner\.js/);
  await host.start(process.argv[2]);
  const answers = await answersOf(host.client);
  await host.kill('SIGTERM');
  const database = fs.readFileSync(host.paths.database, 'base64');
  const file = path.join(import.meta.dirname, '1.json.gz');
  fs.writeFileSync(file, gzipSync(JSON.stringify({ home: host.home, database, answers })));
} finally {
  await host.close();
}
