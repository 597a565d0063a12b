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
import { DEMO, EQUAL_RECEIPT, FAULT, FIX, TRUE_RECEIPT } from './sample.ts';

const ALL_TESTS = 'node test/run.js';
const SPLIT_TESTS = `${ALL_TESTS} split --quick`;

/** These are allowed in advance, so that the first edit is the only step that asks for approval. */
export const ALLOWED_TOOLS = `Bash(${ALL_TESTS}),Bash(${SPLIT_TESTS}),Edit(./src/receipt.js)`;

const SEARCH_PROMPT = 'Find every place in src/ that rounds money, and say which of them can lose a cent.';
const FAILED_RECEIPT = '✗ receipt:';
const FAILED_SPLIT = '✗ split:';

/** Texts that begin a play although the user did not send them: the subagent's prompt, and the check's failures. */
export const CUES = [SEARCH_PROMPT, FAILED_RECEIPT, FAILED_SPLIT];

export function playFor(prompt: string): string {
  if (prompt === SEARCH_PROMPT) return 'search';
  if (prompt === FAILED_RECEIPT) return 'repair';
  if (prompt === FAILED_SPLIT) return 'refused';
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

const FIXED = `Fixed, and its tests pass. \`split()\` now hands out the leftover cents one at a time:

\`\`\`js
split(10000, 3); // [3334, 3333, 3333]
\`\`\``;

const REPAIRED = `Shares add up to the total, and the receipt shows each guest's own.

Once the check has passed, **Run** shows the app in a preview, and **Merge** brings the fix into \`main\`.`;

const UNCHANGED = `I left \`src/split.js\` as it is, so that test still fails. The fix is to give the leftover cents, \`totalCents % people\`, to the first few people.`;

const SCRIPTED = `This thread is a scripted demo, so I can't act on that. For real work, start a new thread with Claude or another agent in a folder of your own.`;

export function playsIn(cwd: string): Plays {
  const read = (file: string) => tool('Read', { file_path: path.join(cwd, file) });
  const search = { description: 'Trace how money is rounded', prompt: SEARCH_PROMPT, run_in_background: false };
  const edit = (file: string, old_string: string, new_string: string) =>
    tool('Edit', { file_path: path.join(cwd, file), old_string, new_string });
  return {
    investigate: [
      step(tell(INTRO), use(...['Reproduce the missing cent', 'Fix the rounding', 'Test the fix'].map(addTodo))),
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
      step(use(edit('src/split.js', FAULT, FIX))),
      ({ results }) =>
        results.some(({ failed }) => failed)
          ? step(tell(UNCHANGED))
          : step(use(mark(2, 'completed'), mark(3, 'in_progress'), shell(SPLIT_TESTS, 'Run the tests of split'))),
      step(use(mark(3, 'completed'))),
      step(tell(FIXED)),
    ],
    repair: [
      step(
        tell('The check caught what I missed: the receipt assumes equal shares, so it now charges **$100.02**.'),
        use(read('src/receipt.js')),
      ),
      step(use(edit('src/receipt.js', EQUAL_RECEIPT, TRUE_RECEIPT))),
      step(tell(REPAIRED)),
    ],
    refused: [step(tell('The check needs the edit that you denied, so I have changed nothing.'))],
    other: [step(tell(SCRIPTED))],
  };
}
