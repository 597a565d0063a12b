// What a turn or a task can do next.
import { LIMITS } from '../../src/protocol/limits.ts';
import type { Agent } from './agent.ts';

const SILENT_MS = 35_000;

/** Each is named by a number of its own, so a piece that is lost, repeated or moved shows. */
function words({ world }: Agent): string {
  return `${world.newId('w')}${world.choose.value('word end', [' ', ' ', '\n', '\0', '😀'])}`;
}

function output(agent: Agent): string {
  const { world } = agent;
  if (!world.mayFail('largeOutput', 0.5)) return words(agent);
  const chars = world.choose.chance('output is huge', 0.005)
    ? LIMITS.outputChars
    : world.choose.value('output size', [5000, LIMITS.previewChars]);
  return words(agent) + '.'.repeat(chars) + words(agent);
}

function open(agent: Agent, work, fields): void {
  const item = { id: agent.world.newId('item'), status: 'running', taskId: work.taskId, ...fields };
  work.items.push(item);
  agent.report({ type: 'item.added', item });
}

const STEPS = {
  speak(agent: Agent, work) {
    open(agent, work, {
      kind: agent.world.choose.value('item kind', ['text', 'reasoning', 'plan']),
      text: words(agent),
    });
  },

  useTool(agent: Agent, work) {
    open(agent, work, { kind: 'tool', name: 'Bash', category: 'command', title: 'make' });
  },

  stream(agent: Agent, work) {
    if (!work.items.length) STEPS.speak(agent, work);
    const { id, kind } = agent.world.choose.pick('streamed item', work.items);
    for (let count = agent.world.choose.upTo('more deltas', 2); count >= 0; count--) {
      agent.report({ type: 'item.appended', id, text: kind === 'tool' ? output(agent) : words(agent) });
    }
  },

  update(agent: Agent, work) {
    const { id, kind } = agent.world.choose.pick('updated item', work.items) ?? {};
    const ends = agent.world.choose.chance('item ends', 0.6);
    const patch = { status: ends ? 'completed' : undefined, output: kind === 'tool' ? output(agent) : undefined };
    if (ends) work.items = work.items.filter((item) => item.id !== id);
    if (id) agent.report({ type: 'item.updated', id, patch });
  },

  drop(agent: Agent, work) {
    const item = work.items.pop();
    agent.said = agent.said.filter((event) => event.item !== item);
    if (item) agent.report({ type: 'item.dropped', id: item.id });
  },

  startTask(agent: Agent, work) {
    const { world } = agent;
    if (world.isSettling || (work.task && world.choose.chance('task starts none', 0.5))) return;
    const kind = world.choose.value('task kind', ['shell', 'subagent']);
    agent.startTask({ id: world.newId('task'), kind, title: kind, parentId: work.taskId });
  },

  resumeTask(agent: Agent) {
    if (agent.endedSubagents.length && !agent.world.isSettling) agent.startTask(agent.endedSubagents.shift());
  },

  ask(agent: Agent, work) {
    if (agent.world.isSettling) return;
    const id = agent.world.newId('request');
    work.waitsFor = id;
    const request = { id, kind: 'approval', title: 'Go?', always: 'make', taskId: work.taskId };
    agent.report({ type: 'request.opened', request });
    if (agent.world.choose.chance('request stays', 0.7)) return;
    agent.later(agent.world.choose.delay('withdrawal delay'), () => {
      if (work.waitsFor !== id) return;
      agent.report({ type: 'request.withdrawn', id });
      agent.goOn(work);
    });
  },

  keepBooks(agent: Agent, work) {
    const { world } = agent;
    if (work.task) agent.report({ type: 'task.progress', id: work.taskId, progress: words(agent) });
    else if (world.choose.chance('session changes', 0.5))
      agent.report({ type: 'session', sessionId: world.newId('session') });
    else agent.report({ type: 'activity', activity: { kind: 'retrying', reason: 'Overloaded' } });
  },
};

/** As `nohup … &` does. */
export function leaveProcess(agent: Agent, work): void {
  open(agent, work, { kind: 'tool', name: 'Bash', category: 'command', title: 'nohup make &' });
  agent.holds.add('process');
}

export const STEP_WEIGHTS = {
  speak: 2,
  useTool: 2,
  stream: 4,
  update: 3,
  drop: 1,
  startTask: 3,
  resumeTask: 2,
  ask: 1,
  keepBooks: 1,
};

export function takeStep(agent: Agent, work): void {
  const { world } = agent;
  const steer = !work.task && agent.inbox.find((message) => message.steer);
  if (steer && world.choose.chance('agent takes steer', 0.6)) {
    agent.disown();
    agent.takeUp(steer);
    agent.report({ type: 'message.delivered', id: steer.id, heard: steer.text });
  }
  if (work.task?.kind === 'shell') agent.report({ type: 'task.appended', id: work.taskId, text: output(agent) });
  else STEPS[world.choose.value('agent step', world.steps)](agent, work);
  if (!work.waitsFor) agent.goOn(work, world.mayFail('silence', 0.1) ? SILENT_MS : undefined);
}
