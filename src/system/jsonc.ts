// Reads a settings file: JSON with comments. No message quotes a value, because the file can hold secrets.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { z } from 'zod';
import { AfterturnError, type ErrorCode } from '../protocol/errors.ts';
import type { KeyPath } from '../protocol/key-paths.ts';

export interface Fault {
  path: KeyPath;
  problem: string;
}

export interface FileFormat<Values> {
  schema: z.ZodType<Values>;
  /** The code of the error for a wrong file. */
  code: ErrorCode;
  /** Finds the faults that the schema cannot express. */
  check?(values: Values): Fault[];
}

interface PlacedFault {
  offset: number;
  problem: string;
}

const MAX_FAULTS = 20;
const TYPES: Record<string, string> = {
  number: 'a number, without quotes',
  int: 'a whole number',
  boolean: 'true or false, without quotes',
  string: 'text in double quotes',
  array: 'a list, in [ ]',
  object: 'keys and values, in { }',
};

/** Throws an error with one line for each fault, which names the file and the line. */
export function parseSettings<Values>(file: string, bytes: Uint8Array, format: FileFormat<Values>): Values {
  const { text, root } = parseSyntax(file, bytes, format.code);
  const { data, error } = format.schema.safeParse(root ? getNodeValue(root) : {}, { error: wrongTypeAdvice });
  const faults = [...(data ? (format.check?.(data) ?? []) : []), ...(error?.issues ?? []).flatMap(faultsOf)].map(
    ({ path, problem }) => ({
      offset: (root && (findNodeAtLocation(root, [...path]) ?? root).offset) ?? 0,
      problem: `${path.map(shownKey).join('.') || 'the file'}: ${problem}`,
    }),
  );
  if (root) faults.push(...repeatedKeys(root));
  if (!data || faults.length) throw refusal(file, text, faults, format.code);
  return data;
}

/** The file's values as they stand, checked only for syntax and for keys that are given twice. */
export function parseValues(file: string, bytes: Uint8Array, code: ErrorCode): unknown {
  const { text, root } = parseSyntax(file, bytes, code);
  if (!root) return {};
  const repeated = repeatedKeys(root);
  if (repeated.length) throw refusal(file, text, repeated, code);
  // The parser's objects have no prototype, so they would not equal ordinary ones.
  return JSON.parse(JSON.stringify(getNodeValue(root)));
}

export const treeOf = (text: string, errors: ParseError[] = []) =>
  parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });

function parseSyntax(file: string, bytes: Uint8Array, code: ErrorCode): { text: string; root?: Node } {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new AfterturnError(code, `${file} is not UTF-8 text. Save it as UTF-8.`);
  }
  const errors: ParseError[] = [];
  const root = treeOf(text, errors);
  // Only the first syntax error is reported, because later ones usually follow from it.
  if (errors[0]) throw refusal(file, text, [syntaxFault(errors[0], text)], code);
  return { text, root };
}

const linesBefore = (text: string, offset: number) => text.slice(0, offset).split(/\r\n?|\n/);

function refusal(file: string, text: string, faults: PlacedFault[], code: ErrorCode): AfterturnError {
  const lines = faults
    .sort((a, b) => a.offset - b.offset)
    .slice(0, MAX_FAULTS)
    .map(({ offset, problem }) => `${file}:${linesBefore(text, offset).length}: ${problem}`);
  return new AfterturnError(code, lines.join('\n'));
}

/** What stands in a key's place may be a misplaced URL, header or variable, so only a name or a folder is shown. */
const shownKey = (key: string | number) => (/^([\w$ .-]{1,32}|[~/][^=:?]*)$/.test(String(key)) ? key : '…');

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  const path = issue.path as KeyPath;
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({
      path: [...path, key],
      problem: 'unknown key. `afterturn config init` writes a schema of all keys.',
    }));
  return [{ path, problem: (issue.code === 'invalid_key' ? issue.issues[0] : issue)?.message ?? issue.message }];
}

function wrongTypeAdvice(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type' || issue.input === undefined) return undefined;
  if (issue.input === null) return 'is null. Leave the key out for its default';
  const wanted = TYPES[issue.expected];
  return wanted && `give ${wanted}`;
}

function syntaxFault({ error, offset }: ParseError, text: string): PlacedFault {
  const words = printParseErrorCode(error)
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase();
  const column = (linesBefore(text, offset).at(-1)?.length ?? 0) + 1;
  return { offset, problem: `${words} at column ${column}. The file is JSON with comments, saved as UTF-8.` };
}

/** Finds keys that are given twice. JSON parsers keep the last one, which would silently drop a setting. */
function repeatedKeys(node: Node): PlacedFault[] {
  const seen = new Set<unknown>();
  const own = (node.type === 'object' ? (node.children ?? []) : []).flatMap(({ children, offset }) => {
    const key = children?.[0]?.value;
    // Plain JSON has no comments, so people write them under the key "//".
    const repeated = seen.has(key) && key !== '//';
    seen.add(key);
    return repeated ? [{ offset, problem: `${shownKey(key)}: given twice. Keep one.` }] : [];
  });
  return [...own, ...(node.children ?? []).flatMap(repeatedKeys)];
}
