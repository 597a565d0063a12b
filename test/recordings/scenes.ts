// What each recording shows: as many kinds of frame as one working turn and one failing turn can hold.
import path from 'node:path';
import { backgroundShell, fail, reply, say, shell, subagent, think, tool, use } from '../../src/scripted/steps.ts';
import { claudeAcp, gemini } from '../acp/rigs.ts';
import { callTool, codexEnvironment, escalated, inBackground, spawnAgent } from '../support/codex.ts';
import type { Host } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';

const COMMAND = 'touch ran; echo one; sleep 0.3; echo two';
const options = ['Red', 'Blue'].map((label) => ({ label, description: `${label} it is` }));
const questions = [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }];
const todos = [{ id: '1', content: 'Paint it', activeForm: 'Painting', status: 'in_progress', priority: 'high' }];
const opening = (call) => reply(think('Let me ', 'see.'), say('Looking ', 'around.'), use(call));
const CLOSING = say('All ', '**done**.');

const claudeSteps = (cwd: string) => [
  opening(shell(COMMAND)),
  use(tool('Edit', { file_path: path.join(cwd, 'README.md'), old_string: 'Sample', new_string: 'Example' })),
  use(tool('AskUserQuestion', { questions })),
  use(tool('TaskCreate', { subject: 'Paint it', description: 'All over' })),
  use(subagent('child', { run_in_background: false })),
];

/** By recording. `program` is the real one's name, and `steps` answer the first message. */
export const SCENES = {
  claude: {
    adapter: 'claude',
    setUp: () => ({ CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' }),
    steps: (cwd) => [...claudeSteps(cwd), use(backgroundShell('sleep 0.5; echo late')), CLOSING],
  },
  codex: {
    adapter: 'codex',
    program: 'codex',
    setUp: codexEnvironment,
    steps: () => [
      opening(escalated(COMMAND)),
      use(
        callTool(
          'apply_patch',
          '*** Begin Patch\n*** Update File: README.md\n@@\n-# Sample\n+# Example\n*** End Patch',
        ),
      ),
      use(spawnAgent('child')),
      use(inBackground('sleep 1.5; echo late')),
      CLOSING,
    ],
  },
  opencode: {
    adapter: 'opencode',
    program: 'opencode',
    setUp: (place) => opencodeEnvironment(place, { permission: { bash: 'ask', edit: 'ask' } }),
    steps: (cwd) => [
      opening(tool('bash', { command: COMMAND, description: 'Count' })),
      use(tool('edit', { filePath: path.join(cwd, 'README.md'), oldString: 'Sample', newString: 'Example' })),
      use(tool('question', { questions })),
      use(tool('todowrite', { todos })),
      use(tool('task', { description: 'Look', prompt: '##child', subagent_type: 'general' })),
      CLOSING,
    ],
  },
  pi: {
    adapter: 'pi',
    program: 'pi',
    setUp: piEnvironment,
    steps: () => [
      opening(tool('bash', { command: COMMAND })),
      use(tool('edit', { path: 'README.md', edits: [{ oldText: 'Sample', newText: 'Example' }] })),
      use(tool('read', { path: 'README.md' })),
      CLOSING,
    ],
  },
  'acp-1': {
    adapter: 'gemini',
    program: 'gemini',
    setUp: gemini.setUp,
    steps: (cwd) => [
      opening(gemini.command(COMMAND)),
      use(tool('write_file', { file_path: path.join(cwd, 'new.txt'), content: 'New\n' })),
      CLOSING,
    ],
  },
  'acp-2': {
    adapter: 'acp',
    program: 'claude-agent-acp',
    mode: 'default',
    setUp: claudeAcp(2).setUp,
    steps: (cwd) => [...claudeSteps(cwd), CLOSING],
  },
};

export const playsOf = (steps) => ({ go: steps, child: [say('The report.')], bad: [fail(400, 'No such thing')] });

/** The config entry that puts the player in the agent's place. */
export function playerFor(name: string, env: Record<string, string>) {
  const { adapter, mode } = SCENES[name];
  return { adapter, mode, command: path.join(import.meta.dirname, 'player.js'), env };
}

/** The user's side of every scene: two messages, and yes to all that is asked. */
export async function act({ client }: Host, thread): Promise<void> {
  const answered = new Set();
  const unsubscribe = thread.follower.subscribe(({ thread: view }) => {
    for (const { id: requestId, questions } of view.requests.filter(({ id }) => !answered.has(id))) {
      answered.add(requestId);
      const answers = questions && Object.fromEntries(questions.map(({ id }) => [id, ['Red']]));
      // A damaged request can be withdrawn first, or take no such answer.
      client.call('answerRequest', { threadId: thread.id, requestId, decision: 'allow', answers }).catch(() => {});
    }
  });
  await thread.send('##go');
  await thread.send('##bad');
  await thread.idle();
  unsubscribe();
}
