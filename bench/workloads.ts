// What the scripted model says in the benchmarks.
import { setTimeout as sleep } from 'node:timers/promises';
import { commandItem, type Seeder, textItem } from '../test/support/seed.ts';

const DELTA_CHARS = 5;
export const DELTAS_PER_SECOND = 50;

/** Words of five characters that all differ, so that a lost, doubled or moved one shows. */
export const words = (count: number) =>
  Array.from({ length: count }, (_, at) => ` ${at.toString(36).padStart(DELTA_CHARS - 1, '0')}`).with(0, 'first');

export function deltasOf(text: string, count: number): string[] {
  const cut = (at: number) => Math.round((at * text.length) / count);
  return Array.from({ length: count }, (_, at) => text.slice(cut(at), cut(at + 1)));
}

export const closingOf = (turn: number) => `That completes step ${turn}.`;

/** About 1.6 kB, with what a coding agent's answers usually hold. */
export const markdownReply = (turn: number) => `## Step ${turn}: retry failed uploads

The uploader gave up on the **first** network error, because \`sendChunk\` threw before \`offset${turn}\` was saved.
It now saves the offset first and tries again with a growing pause, so a dropped connection costs one chunk at most.

- \`src/upload/send${turn}.ts\` holds the loop, and knows which errors are worth another try.
- \`src/upload/state.ts\` writes the offset *before* each chunk goes out.
- A refusal from the server, such as an expired link, still fails at once and names its cause.

\`\`\`ts
export async function sendWithRetry${turn}(chunk: Chunk, attempts = 5): Promise<Receipt> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await sendChunk(chunk);
    } catch (error) {
      if (attempt === attempts || !isTransient(error)) throw error;
      await sleep(Math.min(2 ** attempt * 100, ${turn + 5000}));
    }
  }
}
\`\`\`

| Case | Before | After |
| --- | --- | --- |
| The connection drops | The upload fails | It resumes from the last chunk |
| The server is busy | The upload fails | Up to five tries |
| The link has expired | The upload fails | The same, with the reason |

1. Run \`npm test -- upload\` to see the three new cases pass.
2. Start a large upload, and switch the network off and on again while it runs.

> The pause is capped, so a long outage ends in an error and not in an endless wait.

I left the download path alone: it has a loop of its own, and merging the two is better done as a separate change.

${closingOf(turn)}`;

/** A turn of three items: a message, a command with its output, and a reply. */
export function workTurn(turn: number) {
  const lines = Array.from({ length: 20 }, (_, at) => `ok ${at + 1} - upload case ${turn}.${at} resumes after a drop`);
  return {
    asked: `Do step ${turn} of the plan.`,
    command: 'npm test',
    output: lines.join('\n'),
    reply: markdownReply(turn),
  };
}

export function seedTurn({ turn }: Seeder, threadId: string, number: number): void {
  const { asked, command, output, reply } = workTurn(number);
  turn(threadId, asked, [commandItem(command, output), textItem(reply)]);
}

/** A reply that keeps its pace however late a timer fires, and notes when each delta was written. */
export function pacedReply(deltas: string[]) {
  const writtenAt: number[] = [];
  return {
    text: deltas.join(''),
    async *[Symbol.asyncIterator]() {
      const start = performance.now();
      for (const [at, delta] of deltas.entries()) {
        await sleep(start + ((at + 1) * 1000) / DELTAS_PER_SECOND - performance.now());
        writtenAt[at] = performance.now();
        yield delta;
      }
    },
    /** For a reply of `words`: a listener for one client, which adds each delta's lag to `lags` as it arrives. */
    listener(lags: number[]) {
      let arrived = 0;
      return (chars: number) => {
        const now = performance.now();
        for (; arrived < Math.floor(chars / DELTA_CHARS); arrived++) lags.push(now - (writtenAt[arrived] as number));
      };
    },
  };
}
