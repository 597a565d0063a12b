// What every agent must do alike. Each agent's test file gives a rig, and runs this on the real program.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { PASTE_TYPE } from '../../src/protocol/pastes.ts';
import type { Plays } from '../../src/scripted/model.ts';
import { fail, gate, type Step, say, type ToolCall, use } from '../../src/scripted/steps.ts';
import { importAll } from '../history/rigs.ts';
import { type HostOptions, startHost } from '../support/host.ts';
import { askedIn, outline, saidIn, waitingIn } from '../support/thread.ts';
import { testRelease } from './release.ts';

export interface Rig extends HostOptions {
  /** Its name in the config. */
  agent: string;
  /** A call of the agent's shell tool that needs the user's approval. */
  command(command: string): ToolCall;
  /**
   * Where the agent can go on by itself: plays in which "##go" starts background work and answers "started", the work
   * ends once `file` exists, and the agent then answers with `wake`.
   */
  continuation?(file: string, wake: Step): Plays;
  imports?: boolean;
  /** Replaces `setUp` where that adds something which keeps the agent from being released. */
  plainSetUp?: HostOptions['setUp'];
  /** Matches the command line of the process whose death ends the agent. */
  process: RegExp;
}

/** A shell command that ends once `file` exists. */
export const untilExists = (file: string) => `until [ -e ${file} ]; do sleep 0.05; done; echo finished`;

const answered = (name: string) => ['user', 'completed', `##${name}`, `${name}-0`];

/** Allows every request from now on, until the returned function is called. */
function allowAll({ client }, thread): () => void {
  return thread.follower.subscribe(({ thread: view }) => {
    for (const { id } of view.requests)
      client.call('answerRequest', { threadId: thread.id, requestId: id, decision: 'allow' }).catch(() => {});
  });
}

export function describeContract(rig: Rig) {
  async function begin(plays: Plays, config = {}) {
    const host = await startHost(plays, { ...rig, config: { ...rig.config, ...config } });
    const { agents } = await host.client.call('listAgents');
    const { capabilities } = agents.find(({ name }) => name === rig.agent);
    return { host, capabilities, thread: await host.thread({ agent: rig.agent }) };
  }

  /** A first turn that is held in mid-reply. */
  async function midReply(plays: Plays = {}) {
    const held = gate();
    const begun = await begin({ go: [say('one ', 'two ', held, 'three')], ...plays });
    await begun.thread.send('##go');
    await begun.thread.saying('one');
    return { ...begun, held };
  }

  describe(`${rig.agent} keeps the contract`, () => {
    test('it is found, and lists its models', async () => {
      const { host } = await begin({});
      expect(await host.client.call('checkAgent', { agent: rig.agent })).toMatchObject({
        state: 'ready',
        version: expect.any(String),
      });
      expect((await host.client.call('getCatalog', { agent: rig.agent, cwd: host.cwd })).models).not.toEqual([]);
    });

    test('a reply streams, and a queued message gets its own turn', async () => {
      const { host, thread, held } = await midReply();
      expect(await thread.send('##next')).toMatchObject({ state: 'queued' });
      expect([thread.view.status, host.model.count('next')]).toEqual(['running', 0]);
      held.open();
      expect(outline(await thread.ended(2))).toEqual([
        ['user', 'completed', '##go', 'one two three'],
        answered('next'),
      ]);
    });

    test('a long paste reaches the model whole, and is not taken for a command', async () => {
      const { host, thread } = await begin({});
      const lines = Array.from({ length: 4000 }, (_, at) => `\t${at} 日志 "quoted" <b> 🙂`);
      const paste = `/compact ##pasted\n${lines.join('\n')}`;
      const file = await thread.call('uploadAttachment', { name: 'paste', mediaType: PASTE_TYPE }, Buffer.from(paste));
      await thread.send('', { attachments: [file] });
      const { body } = await host.model.requested('pasted');
      expect(JSON.stringify(body).includes(JSON.stringify(paste).slice(1, -1))).toBe(true);
      expect((await thread.ended(1)).turns[0].status).toBe('completed');
    });

    test.for([
      ['allow', true],
      ['deny', false],
    ])('a command waits for approval: %s', async ([decision, runs]) => {
      const { host, thread } = await begin({ go: [use(rig.command('touch made.txt && echo made it')), say('done')] });
      await thread.send('##go');
      const request = await thread.request();
      expect([thread.view.status, request.kind]).toEqual(['waiting', 'approval']);
      expect(request.command).toContain('touch made.txt');
      await thread.call('answerRequest', { requestId: request.id, decision });
      const { turns, requests } = await thread.ended(1);
      const tool = turns[0].items.find(({ kind }) => kind === 'tool');
      expect([fs.existsSync(path.join(host.cwd, 'made.txt')), requests, turns.length]).toEqual([runs, [], 1]);
      expect([tool.category, tool.status === 'completed']).toEqual(['command', runs]);
      if (runs) expect(tool.output).toContain('made it');
    });

    testRelease({ ...rig, setUp: rig.plainSetUp ?? rig.setUp });

    test('Stop withdraws an open approval', async () => {
      const { host, thread } = await begin({ go: [use(rig.command('touch made.txt'))] });
      await thread.send('##go');
      await thread.request();
      await thread.call('stop');
      expect(await thread.ended(1)).toMatchObject({ requests: [], turns: [{ status: 'cancelled' }] });
      await thread.send('##next');
      expect(outline(await thread.ended(2))[1]).toEqual(answered('next'));
      expect(fs.existsSync(path.join(host.cwd, 'made.txt'))).toBe(false);
    });

    test('a steer joins the running turn, or interrupts where the agent cannot steer', async () => {
      // No event says that a steer has reached the agent before it is taken up, so the command outlasts the hand-over.
      // Should that be slower still, the turn waits for a second approval, whose answer travels behind the steer.
      const { host, thread, capabilities } = await begin({
        go: [use(rig.command(`touch began; ${untilExists('proceed')}; sleep 0.5`)), use(rig.command('touch again'))],
      });
      allowAll(host, thread);
      await thread.send('##go');
      await vi.waitUntil(() => fs.existsSync(path.join(host.cwd, 'began')));
      await thread.send('##turn', { whenBusy: 'steer' });
      if (capabilities.steer) fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
      const { turns } = await thread.until(
        (view) => view.status === 'idle' && view.turns.some((turn) => saidIn(turn).includes('turn-0')),
      );
      const expected = capabilities.steer
        ? [['completed', '##go\n##turn']]
        : [
            ['cancelled', '##go'],
            ['completed', '##turn'],
          ];
      // To take a steer at once, an agent can leave the command running as a task, whose end then wakes it.
      const notWoken = turns.filter(({ cause }) => !cause?.taskIds.length);
      expect(notWoken.map((turn) => [turn.status, askedIn(turn)])).toEqual(expected);
      expect(host.model.count('turn')).toBe(1);
    });

    test('Stop keeps the text and holds the queue until it is resumed', async () => {
      const { host, thread } = await midReply();
      await thread.send('##next');
      await thread.call('stop');
      const view = await thread.idle();
      expect(outline(view)).toEqual([['user', 'cancelled', '##go', expect.stringMatching(/^one/)]]);
      expect([waitingIn(view), host.model.count('next')]).toEqual([[['##next', 'held']], 0]);
      await thread.call('resumeQueue');
      expect(outline(await thread.ended(2))[1]).toEqual(answered('next'));
    });

    test('a model error fails the turn with its reason, and the next message works', async () => {
      const { thread } = await begin({ go: [fail(400, 'the scripted reason')] });
      await thread.send('##go');
      const [turn] = (await thread.ended(1)).turns;
      expect([turn.status, turn.failure.message]).toEqual(['failed', expect.stringContaining('the scripted reason')]);
      await thread.send('##next');
      expect(outline(await thread.ended(2))[1]).toEqual(answered('next'));
    });

    test.runIf(rig.continuation)(
      "a continuation is the agent's own live turn, and a message during it waits",
      async () => {
        const held = gate();
        const { host, thread } = await begin(rig.continuation('proceed', say('woke ', 'up ', held, 'again')));
        const unsubscribe = allowAll(host, thread);
        await thread.send('##go');
        await thread.ended(1);
        fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
        expect((await thread.saying('woke')).status).toBe('running');
        expect(await thread.send('##next')).toMatchObject({ state: 'queued' });
        held.open();
        expect(outline(await thread.ended(3))).toEqual([
          ['user', 'completed', '##go', 'started'],
          ['agent', 'completed', '', 'woke up again'],
          answered('next'),
        ]);
        unsubscribe();
        if (!rig.imports) return;
        // With its thread gone, the session is one to import.
        const { view } = thread;
        await thread.call('deleteThread');
        const [{ threadId }] = await importAll(host, rig.agent);
        expect(outline(await host.client.call('getThread', { threadId }))).toEqual(outline(view));
      },
    );

    test('a released agent resumes with its context', async () => {
      const { host, thread } = await begin({}, { idleReleaseMinutes: 0.005 });
      await thread.send('The code word is heron. ##go');
      await thread.ended(1);
      await vi.waitUntil(async () => (await host.client.call('status')).liveAgents === 0);
      await thread.send('##next');
      expect(outline(await thread.ended(2))).toEqual([expect.anything(), answered('next')]);
      expect(JSON.stringify((await host.model.requested('next')).body)).toContain('heron');
    });

    test('after a rewind or a fork the model has the earlier turns, and not those taken back', async () => {
      const { host, thread, capabilities } = await begin({ go: [say('pelican')], wrong: [say('walrus')] });
      const known = async (play: string) => {
        const body = JSON.stringify((await host.model.requested(play)).body);
        return body.match(/heron|pelican|badger|walrus|otter|<earlier-conversation>/g);
      };
      const handedOver = capabilities.fork ? [] : ['<earlier-conversation>'];
      await thread.send('heron ##go');
      await thread.send('badger ##wrong');
      const { turns } = await thread.ended(2);
      const fork = await host.follow((await thread.call('forkThread')).id);

      await thread.call('rewind', { turnId: turns[1].id, text: 'otter ##next' });
      const rewound = await thread.ended(2);
      expect(outline(rewound).map(([, , asked]) => asked)).toEqual(['heron ##go', 'otter ##next']);
      expect(await known('next')).toEqual([...handedOver, 'heron', 'pelican', 'otter']);
      // A fresh session pays for errands of its own, such as a title, in whichever turn they end.
      const comparable = ({ usage }) => (capabilities.fork ? usage : { ...usage, costUsd: undefined });
      expect(comparable(rewound.turns[1])).toEqual(comparable(turns[1]));

      await fork.send('##forked');
      expect(outline(await fork.ended(3))[2]).toEqual(answered('forked'));
      expect(await known('forked')).toEqual([...handedOver, 'heron', 'pelican', 'badger', 'walrus']);

      await thread.call('undoRewind');
      await thread.until((view) => view.turns[1]?.id === turns[1].id);
      await thread.send('##undone');
      expect(outline(await thread.ended(3))[2]).toEqual(answered('undone'));
      const again = (await known('undone')).filter((word) => !handedOver.includes(word));
      expect(again).toEqual(['heron', 'pelican', 'badger', 'walrus']);
    });

    test('a reply goes on through a daemon crash', async () => {
      const { host, thread, held } = await midReply();
      await thread.send('##next');
      await host.kill();
      held.open();
      await host.start();
      expect(outline(await thread.ended(2))).toEqual([
        ['user', 'completed', '##go', 'one two three'],
        answered('next'),
      ]);
      expect([host.model.count('go'), host.model.count('next')]).toEqual([1, 1]);
    });

    test("the agent's death interrupts the turn and holds the queue, which then resumes", async () => {
      const { host, thread } = await midReply();
      await thread.send('##next');
      host.killAll(rig.process);
      const view = await thread.idle();
      expect([outline(view), waitingIn(view)]).toEqual([
        [['user', 'interrupted', '##go', expect.stringMatching(/^one/)]],
        [['##next', 'held']],
      ]);
      await thread.call('resumeQueue');
      expect(outline(await thread.ended(2))[1]).toEqual(answered('next'));
    });

    test('Stop everything ends a running command, and the daemon leaves no process behind', async () => {
      // Through a path, because some agents' shells have a `sleep` and an `env` of their own, which are no processes.
      const { host, thread } = await begin({ go: [use(rig.command('touch began; /usr/bin/env sleep 987'))] });
      const sleeps = () => host.processes().some(({ command }) => command === 'sleep 987');
      await thread.send('##go');
      await thread.call('answerRequest', { requestId: (await thread.request()).id, decision: 'allow' });
      await vi.waitUntil(sleeps);
      await thread.call('stop', { scope: 'all' });
      expect((await thread.idle()).turns.map(({ status }) => status)).toEqual(['cancelled']);
      await vi.waitUntil(() => !sleeps());
      await host.kill('SIGINT');
      expect([host.processes(), host.model.count('go')]).toEqual([[], 1]);
    });
  });
}
