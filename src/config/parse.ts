import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { z } from 'zod';
import { ADAPTERS } from '../agents/registry.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { ConfigFile } from './schema.ts';

type Path = (string | number)[];
interface Fault {
  offset: number;
  problem: string;
}

const TYPES: Record<string, string> = {
  number: 'a number, without quotes',
  int: 'a whole number',
  boolean: 'true or false, without quotes',
  string: 'text in double quotes',
  array: 'a list, in [ ]',
};

export function parseConfig(file: string, bytes: Uint8Array): ConfigFile {
  const text = decode(file, bytes);
  const refuse = (faults: Fault[]) => {
    const lines = faults.map(
      ({ offset, problem }) => `${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${problem}`,
    );
    return new AfterturnError('bad_config', lines.join('\n'));
  };

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // Only the first syntax error is reported, because later ones usually follow from it.
  if (errors[0]) throw refuse([syntaxFault(errors[0], text)]);
  if (!root) return {};

  const at = (path: Path, problem: string): Fault => ({
    offset: (findNodeAtLocation(root, path) ?? root).offset,
    problem: `${path.join('.') || 'the file'}: ${problem}`,
  });
  const { data, error } = ConfigFile.safeParse(getNodeValue(root), { error: wrongTypeAdvice });
  const faults = [
    ...repeatedKeys(root),
    ...(data ? wrongNames(data, at) : []),
    ...(error?.issues ?? []).flatMap((issue) => {
      const path = issue.path as Path;
      if (issue.code === 'unrecognized_keys')
        return issue.keys.map((key) =>
          at([...path, key], 'unknown key. `afterturn config init` writes a schema of all keys.'),
        );
      return at(path, (issue.code === 'invalid_key' ? issue.issues[0] : issue)?.message ?? issue.message);
    }),
  ];
  if (!data || faults.length) throw refuse(faults.sort((a, b) => a.offset - b.offset));
  return data;
}

function wrongTypeAdvice(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type' || issue.input === undefined) return undefined;
  if (issue.input === null) return 'is null. Leave the key out for its default';
  const wanted = TYPES[issue.expected];
  return wanted && `give ${wanted}`;
}

function decode(file: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new AfterturnError('bad_config', `${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

function syntaxFault({ error, offset, length }: ParseError, text: string): Fault {
  const words = printParseErrorCode(error)
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase();
  const found = text.slice(offset, offset + Math.min(length, 40));
  return {
    offset,
    problem: `${words}${found && ` at ${JSON.stringify(found)}`}. The file is JSON with comments, saved as UTF-8.`,
  };
}

/** Finds keys that are given twice. JSON parsers keep the last one, which would silently drop a setting. */
function repeatedKeys(node: Node): Fault[] {
  const seen = new Set<unknown>();
  const own = (node.type === 'object' ? (node.children ?? []) : []).flatMap(({ children, offset }) => {
    const key = children?.[0]?.value;
    const repeated = seen.has(key);
    seen.add(key);
    return repeated ? [{ offset, problem: `${key}: given twice. Keep one.` }] : [];
  });
  return [...own, ...(node.children ?? []).flatMap(repeatedKeys)];
}

function wrongNames({ agents = {}, defaultAgent }: ConfigFile, at: (path: Path, problem: string) => Fault): Fault[] {
  const faults: Fault[] = [];
  const check = (path: Path, value: string | undefined, choices?: string[], hint = '') => {
    if (value && choices && !choices.includes(value))
      faults.push(at(path, `"${value}" is not one of: ${choices.join(', ')}.${hint}`));
  };
  const builtIn = [...ADAPTERS].filter(([, adapter]) => !adapter.scripted).map(([name]) => name);
  const ready = builtIn.filter((name) => !ADAPTERS.get(name)?.needsCommand);
  check(['defaultAgent'], defaultAgent, [...new Set([...ready, ...Object.keys(agents)])]);
  for (const [name, agent] of Object.entries(agents)) {
    if (agent.adapter) check(['agents', name, 'adapter'], agent.adapter, builtIn);
    else check(['agents', name], name, builtIn, ' For a profile of your own, name one of them as its "adapter".');
    const adapter = ADAPTERS.get(agent.adapter ?? name);
    if (adapter?.needsCommand && !agent.command)
      faults.push(at(['agents', name], 'has no "command". Give the program that starts the agent, and its "args".'));
    check(
      ['agents', name, 'mode'],
      agent.mode,
      adapter?.modes?.map(({ id }) => id),
    );
    check(['agents', name, 'effort'], agent.effort, adapter?.efforts);
  }
  return faults;
}
