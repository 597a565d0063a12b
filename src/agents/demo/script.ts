// The script for the demo's model. The tools that it calls really run.
import path from 'node:path';
import type { Plays } from '../../scripted/model.ts';
import {
  after,
  backgroundShell,
  type Piece,
  paced,
  pause,
  reply,
  type Step,
  say,
  shell,
  subagent,
  think,
  tool,
  use,
} from '../../scripted/steps.ts';
import { DEMO, FAULT, FIX } from './sample.ts';

const ALL_TESTS = 'node test/run.js';
const QUICK_TESTS = `${ALL_TESTS} --quick`;

/** The test commands are allowed in advance, so that the edit is the only step that asks for approval. */
export const ALLOWED_TOOLS = `Bash(${ALL_TESTS}),Bash(${QUICK_TESTS})`;

export const SEARCH_PROMPT = 'Find every place in src/ that rounds money, and say which of them can lose a cent.';

export function playFor(prompt: string): string {
  if (prompt === SEARCH_PROMPT) return 'search';
  return ['investigate', 'explain'][DEMO.messages.indexOf(prompt)] ?? 'other';
}

const WORD_MS = 32;
const words = (text: string): Piece[] => paced(text.split(/(?<=\s)(?=\S)/), WORD_MS);
const tell = (text: string) => say(words(text));
const step = (...parts: Step[]) => after(pause(400), reply(...parts));
const addTodo = (subject: string) => tool('TaskCreate', { subject, description: subject });
const mark = (id: number, status: string) => tool('TaskUpdate', { taskId: String(id), status });

const INTRO = `> This demo is scripted: the replies are fixed and no model is called. The commands and edits are real.

I'll run the tests in the background, and have a subagent trace the rounding meanwhile.`;

const FINDINGS = `Two places round money:

- \`tip()\` in \`src/bill.js\` rounds once, before the total is known. That is safe.
- \`split()\` in \`src/split.js\` rounds **every share down** and drops the remainder.`;

const EXPLANATION = `Everyone gets the rounded-down share, so the remainder is never charged:

| Bill | People | Each pays | Collected | Short by |
|---|---|---|---|---|
| $90.00 | 3 | $30.00 | $90.00 | – |
| $100.00 | 3 | $33.33 | $99.99 | **1¢** |
| $100.00 | 6 | $16.66 | $99.96 | **4¢** |`;

const FIXED = `Fixed, and all 9 tests pass. \`split()\` now hands out the leftover cents one at a time:

\`\`\`js
split(10000, 3); // [3334, 3333, 3333]
\`\`\`

Shares always add up to the total, and differ by at most one cent.`;

const UNCHANGED = `I left \`src/split.js\` as it is, so that test still fails. The fix is to give the leftover cents, \`totalCents % people\`, to the first few people.`;

const SCRIPTED = `This thread is a scripted demo, so I can't act on that. For real work, start a new thread with Claude or another agent in a folder of your own.`;

export function playsIn(cwd: string): Plays {
  const read = (file: string) => tool('Read', { file_path: path.join(cwd, file) });
  const search = { description: 'Trace how money is rounded', prompt: SEARCH_PROMPT, run_in_background: false };
  const edit = tool('Edit', { file_path: path.join(cwd, 'src/split.js'), old_string: FAULT, new_string: FIX });
  return {
    investigate: [
      step(tell(INTRO), use(...['Reproduce the missing cent', 'Fix the rounding', 'Run the tests again'].map(addTodo))),
      step(use(mark(1, 'in_progress'), backgroundShell(ALL_TESTS, 'Run the test suite'))),
      step(use(subagent('search', search))),
      step(tell("`split()` is the suspect. The tests are still running, and I'll carry on when they finish.")),
    ],
    search: [step(use(read('src/bill.js'))), step(use(read('src/split.js'))), step(tell(FINDINGS))],
    explain: [step(tell(EXPLANATION))],
    wake: [
      step(
        think(words('One failure: 9999 where 10000 is due. That is the remainder that Math.floor drops.')),
        tell('The tests confirm it: three shares of $100.00 add up to **$99.99**. The leftover cents need an owner.'),
        use(mark(1, 'completed'), mark(2, 'in_progress'), read('src/split.js')),
      ),
      step(use(edit)),
      ({ results }) =>
        results.some(({ failed }) => failed)
          ? step(tell(UNCHANGED))
          : step(use(mark(2, 'completed'), mark(3, 'in_progress'), shell(QUICK_TESTS, 'Run the tests again'))),
      step(use(mark(3, 'completed'))),
      step(tell(FIXED)),
    ],
    other: [step(tell(SCRIPTED))],
  };
}
