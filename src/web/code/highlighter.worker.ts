// Runs the Shiki highlighter off the main thread. Each grammar is fetched when it is first needed.
import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import { GRAMMARS } from './grammars.ts';
import type { Job, Line } from './highlight.tsx';

const theme = createCssVariablesTheme({ name: 'afterturn', variablePrefix: '--code-' });
const engine = createJavaScriptRegexEngine({ forgiving: true });
const shiki = createHighlighterCoreSync({ themes: [theme], langs: [], engine });

/** The last job's result. When a streaming block grows, only its new lines have to be highlighted. */
let last: { code: string; language: string; lines: Line[]; state?: GrammarState } | undefined;

/** Each token becomes a DOM element, so whitespace and neighbours of the same colour are merged to save elements. */
function merged(tokens: Line): Line {
  const line: Line = [];
  for (const { content, color } of tokens) {
    const previous = line.at(-1);
    if (previous && (previous.color === color || !content.trim())) previous.content += content;
    else line.push({ content, color });
  }
  return line;
}

async function highlight({ code, language }: Job): Promise<Line[]> {
  const grammar = GRAMMARS.find(([names]) => names.split(' ').includes(language))?.[1];
  if (!grammar) return [];
  const { default: registrations } = await grammar();
  shiki.loadLanguageSync(registrations);
  const earlier = last?.language === language && code.startsWith(`${last.code}\n`) ? last : undefined;
  const { tokens, grammarState } = shiki.codeToTokens(earlier ? code.slice(earlier.code.length + 1) : code, {
    lang: registrations.at(-1)?.name ?? 'text',
    theme: 'afterturn',
    grammarState: earlier?.state,
    tokenizeMaxLineLength: 1000,
    // The first line's time includes compiling the grammar, which on a slow machine exceeds the default of 500 ms.
    tokenizeTimeLimit: 10_000,
  });
  const lines = [...(earlier?.lines ?? []), ...tokens.map(merged)];
  last = { code, language, lines, state: grammarState };
  return lines;
}

addEventListener('message', async ({ data: job }: MessageEvent<Job>) => {
  postMessage({ id: job.id, lines: await highlight(job).catch(() => undefined) });
});
