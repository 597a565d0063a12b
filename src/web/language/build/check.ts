// Checks that a folder's text is all in its catalogs, and that each translation fits its English.
import path from 'node:path';
import { type MessageFormatElement, parse, TYPE } from '@formatjs/icu-messageformat-parser';
import { type Catalog, catalogFile, readCatalog, TRANSLATED, writeCatalog } from './catalogs.ts';
import { folderMessages, type Message, messagesIn } from './messages.ts';
import { proseIn } from './prose.ts';
import { folderOf, folderSources, isShared, lineAt } from './syntax.ts';

const PLAIN_TAGS = /^<(b|code|em|kbd|strong)>$/;

/** Lists the placeholders, the <tags> and the cases of each `select`. Plural forms differ between languages. */
function namesIn(elements: MessageFormatElement[]): string[] {
  return elements.flatMap((element) => {
    if (element.type === TYPE.literal || element.type === TYPE.pound) return [];
    if (element.type === TYPE.tag) return [`<${element.value}>`, ...namesIn(element.children)];
    const options = 'options' in element ? Object.entries(element.options) : [];
    const cases = element.type === TYPE.select ? options.map(([name]) => `${element.value}=${name}`) : [];
    return [element.value, ...cases, ...options.flatMap(([, option]) => namesIn(option.value))];
  });
}

/** Returns undefined for a message that is not valid ICU syntax. */
function placeholdersOf(text: string, hasTags: boolean): string[] | undefined {
  try {
    return [...new Set(namesIn(parse(text, { ignoreTag: !hasTags })))].sort();
  } catch {
    return undefined;
  }
}

function callProblem({ folder, english, hasTags, given }: Message): string | undefined {
  if (english === undefined) return 'the message must be a literal; pass what varies as values';
  const needed = placeholdersOf(english, hasTags);
  if (!needed) return `not valid ICU syntax: ${english}`;
  if (isShared(folder) && /\{\w+,|''/.test(english)) return 'shared text can have only plain placeholders';
  const absent = needed.find(
    (name) => !PLAIN_TAGS.test(name) && given && !given.includes(name.match(/\w+/)?.[0] ?? ''),
  );
  if (absent) return `no value for ${absent}`;
  // In ICU syntax an apostrophe before a brace quotes the brace, and the value would not be shown.
  const unused = given?.find((name) => name !== 'context' && !needed.includes(name) && !needed.includes(`<${name}>`));
  return unused && `the message does not use ${unused}`;
}

export function sourceProblems(file: string, code: string): string[] {
  const problems = [
    ...messagesIn(file, code).map((message) => ({ node: message.node, problem: callProblem(message) })),
    ...(isShared(folderOf(file)) ? [] : proseIn(file, code)).map(({ node, text }) => ({
      node,
      problem: `outside t(): ${text}`,
    })),
  ];
  return problems.flatMap(({ node, problem }) => (problem ? `${lineAt(code, node.start)}: ${problem}` : []));
}

export function catalogProblems(messages: Message[], catalog: Catalog): string[] {
  const used = new Map(messages.map((message) => [message.key, message]));
  const problems = [...used].flatMap(([key, { english, hasTags }]) => {
    if (english === undefined) return [];
    const translation = catalog.get(key);
    if (!translation?.trim()) return `missing: ${key}`;
    const fits = String(placeholdersOf(translation, hasTags) ?? 'invalid') === String(placeholdersOf(english, hasTags));
    return fits ? [] : `other placeholders than the English, or not valid ICU syntax: ${key}`;
  });
  return [...problems, ...[...catalog.keys()].filter((key) => !used.has(key)).map((key) => `stale: ${key}`)];
}

export function folderProblems(folder: string): string[] {
  const messages = folderMessages(folder);
  const at = (file: string, problems: string[]) => problems.map((problem) => `${path.relative('', file)}:${problem}`);
  return [
    ...folderSources(folder).flatMap(({ file, code }) => at(file, sourceProblems(file, code))),
    ...TRANSLATED.flatMap((language) =>
      at(catalogFile(folder, language), catalogProblems(messages, readCatalog(folder, language))),
    ),
  ];
}

/** Gives each new message an empty entry to fill in, and removes the entries that are no longer used. */
export function updateCatalogs(folder: string): void {
  const keys = folderMessages(folder).flatMap(({ key }) => key || []);
  for (const language of TRANSLATED) {
    const old = readCatalog(folder, language);
    writeCatalog(folder, language, new Map(keys.map((key) => [key, old.get(key) ?? ''])));
  }
}
