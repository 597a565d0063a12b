// Changes one value in JSON with comments, and leaves all other text as it is. The parser's own `modify` is not used:
// it deletes the comments before a removed key, moves a comment to the line that it adds, and reformats the lines nearby.
import { applyEdits, createScanner, type Edit, findNodeAtLocation, type Node } from 'jsonc-parser';
import { isRecord, type KeyPath } from '../protocol/key-paths.ts';
import { treeOf } from './jsonc.ts';

const MAX_INLINE_CHARS = 80;

interface Style {
  lineEnd: string;
  indent: string;
}

/** Sets a value, or removes it if that is undefined. A position that a list does not have adds to its end. */
export function withValue(text: string, path: KeyPath, value: unknown): string {
  const style = { lineEnd: /\r\n?|\n/.exec(text)?.[0] ?? '\n', indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ' };
  const root = treeOf(text);
  if (!root) {
    const comments = /[^\r\n]$/.test(text) ? text + style.lineEnd : text;
    return value === undefined ? text : withValue(`${comments}{}${style.lineEnd}`, path, value);
  }
  let depth = path.length;
  while (!findNodeAtLocation(root, path.slice(0, depth))) depth--;
  const node = findNodeAtLocation(root, path.slice(0, depth)) as Node;
  const [key, ...below] = path.slice(depth);
  if (value === undefined) return key === undefined ? applyEdits(text, removal(text, node)) : text;
  const nested = (keys: KeyPath) =>
    keys.reduceRight((inner, each) => (typeof each === 'number' ? [inner] : { [each]: inner }), value);
  if (key !== undefined && node.type === (typeof key === 'number' ? 'array' : 'object'))
    return applyEdits(text, insertion(text, node, key, nested(below), style));
  const content = written(nested(path.slice(depth)), indentAt(text, node.offset), style);
  return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
}

function insertion(text: string, holder: Node, key: string | number, value: unknown, style: Style): Edit[] {
  const add = (offset: number, content: string) => ({ offset, length: 0, content });
  const entry = (indent: string) =>
    (typeof key === 'string' ? `${JSON.stringify(key)}: ` : '') + written(value, indent, style);
  const last = holder.children?.at(-1);
  const close = endOf(holder) - 1;
  const outer = indentAt(text, holder.offset);
  if (startsLine(text, close)) {
    const indent = last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + style.indent;
    const hasTrailingComma = last && commaAfter(text, last) !== undefined;
    const line = add(lineStart(text, close), `${indent}${entry(indent)}${hasTrailingComma ? ',' : ''}${style.lineEnd}`);
    return last && !hasTrailingComma ? [add(endOf(last), ','), line] : [line];
  }
  if (last) return [add(endOf(last), `, ${entry(outer)}`)];
  const indent = outer + style.indent;
  return [add(close, `${style.lineEnd}${indent}${entry(indent)}${style.lineEnd}${outer}`)];
}

function removal(text: string, node: Node): Edit[] {
  const cut = (from: number, to: number) => ({ offset: from, length: to - from, content: '' });
  const entry = node.parent?.type === 'property' ? node.parent : node;
  const siblings = entry.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(entry) - 1];
  const comma = commaAfter(text, entry) ?? (previous && commaAfter(text, previous));
  let [from, to] = [entry.offset, endOf(entry)];
  const isCommaNext = comma !== undefined && comma >= to && !text.slice(to, comma).trim();
  if (isCommaNext) to = comma + 1;
  const [after = '', lineEnd] = /^[ \t]*(\r\n?|\n)?/.exec(text.slice(to)) ?? [];
  if (startsLine(text, from) && lineEnd) [from, to] = [lineStart(text, from), to + after.length];
  else if (startsLine(text, from) || (isCommaNext && !lineEnd)) to += after.length;
  else while (/[ \t]/.test(text[from - 1] ?? '')) from--;
  return comma === undefined || isCommaNext ? [cut(from, to)] : [cut(from, to), cut(comma, comma + 1)];
}

function written(value: unknown, indent: string, style: Style): string {
  const inline = inlined(value);
  if (inline.length <= MAX_INLINE_CHARS) return inline;
  return JSON.stringify(value, null, style.indent).replaceAll('\n', style.lineEnd + indent);
}

function inlined(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlined).join(', ')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}: ${inlined(each)}`);
  return entries.length ? `{ ${entries.join(', ')} }` : '{}';
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const endOf = ({ offset, length }: Node) => offset + length;
const lineStart = (text: string, at: number) =>
  Math.max(text.lastIndexOf('\n', at - 1), text.lastIndexOf('\r', at - 1)) + 1;
const startsLine = (text: string, at: number) => !text.slice(lineStart(text, at), at).trim();
const indentAt = (text: string, at: number) => /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';
