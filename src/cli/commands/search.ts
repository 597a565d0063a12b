import type { Command } from 'commander';
import type { Output } from '../../protocol/outputs.ts';
import { splitAtMatches, wordsOf } from '../../protocol/search-words.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { wholeNumber } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { ago, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';

type Hit = Output<'search'>['hits'][number];

interface SearchOptions extends JsonOption {
  thread?: string;
  limit: number;
  all?: boolean;
}

const MAX_PER_PAGE = 200;

export function define(program: Command): void {
  add(program, 'search <text...>', 'find text in all threads, newest first', search)
    .option('-t, --thread <thread>', 'only in this thread')
    .option('-n, --limit <count>', 'how many hits', wholeNumber(1), 20)
    .option('-a, --all', 'list all hits');
}

async function search(text: string[], options: SearchOptions): Promise<void> {
  const q = text.join(' ');
  const client = await daemon();
  const thread = options.thread === undefined ? undefined : (await namedThread(options.thread)).threadId;
  const wanted = options.all ? Number.POSITIVE_INFINITY : options.limit;
  const hits: Hit[] = [];
  let after: string | undefined;
  do {
    const page = await client.call('search', {
      q,
      thread,
      after,
      limit: Math.min(wanted - hits.length, MAX_PER_PAGE),
    });
    for (const hit of page.hits) {
      if (!options.json) show(hit, hits.at(-1), wordsOf(q));
      hits.push(hit);
    }
    if (page.skipped) note(paint.yellow(`${page.skipped} did not answer, so its threads were not searched.`));
    after = page.next;
  } while (after && hits.length < wanted);
  report(options, { hits, hasMore: after !== undefined });
  if (options.json) return;
  if (!hits.length) note('Nothing was found.');
  if (after) note(paint.dim('There are more; add --all.'));
}

function show(hit: Hit, previous: Hit | undefined, words: string[]) {
  const { threadId, threadTitle, machine, snippet, kind, taskId, at } = hit;
  const title = paint.bold(excerpt(threadTitle)) + (machine ? paint.dim(`  on ${machine}`) : '');
  if (threadId !== previous?.threadId) print(`${previous ? '\n' : ''}${paint.cyan(shortId(threadId))}  ${title}`);
  const parts = splitAtMatches(oneLine(snippet), words).map((part, place) => (place % 2 ? paint.yellow(part) : part));
  const what = kind === 'task' ? 'task output' : `${taskId ? 'subagent ' : ''}${kind}`;
  print(`  ${paint.dim(`${what}, ${ago(at)}:`)} ${parts.join('')}`);
}
