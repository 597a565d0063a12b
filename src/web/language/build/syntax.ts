// Reads the web app's source as syntax trees, for the build and the checks.
import fs from 'node:fs';
import path from 'node:path';
import { parseAst } from 'rolldown/parseAst';

export const WEB_ROOT = path.resolve(import.meta.dirname, '../..');

/** The folders beside src/web that word text for the page too, with the `t` of protocol/wording.ts. */
const SHARED_FOLDERS = ['client', 'protocol'];
export const isShared = (folder: string) => SHARED_FOLDERS.includes(folder);
export const folderPath = (folder: string) => path.join(WEB_ROOT, isShared(folder) ? '..' : '.', folder);

/** An ESTree node. Its other fields depend on its type. */
// biome-ignore lint/suspicious/noExplicitAny: the callers test `type` before they read a field
export type Node = { type: string; start: number; end: number; [field: string]: any };

/** Returns the folder whose catalogs hold a file's text, which is '.' for a file at the top. */
export function folderOf(file: string): string {
  const [first = '.', ...rest] = path
    .relative(WEB_ROOT, file)
    .replace(/^\.\.[\\/]/, '')
    .split(path.sep);
  return rest.length ? first : '.';
}

/** Lists the source files that can run in the page. */
export function sourceFiles(): string[] {
  return [WEB_ROOT, ...SHARED_FOLDERS.map(folderPath)]
    .flatMap((root) =>
      (fs.readdirSync(root, { recursive: true }) as string[])
        .filter((name) => /\.tsx?$/.test(name) && !/^(vite\.config|language[\\/]build)/.test(name))
        .map((name) => path.join(root, name)),
    )
    .sort();
}

export const webFolders = () => [...new Set(sourceFiles().map(folderOf))];

export function folderSources(folder: string): { file: string; code: string }[] {
  const files = sourceFiles().filter((file) => folderOf(file) === folder);
  return files.map((file) => ({ file, code: fs.readFileSync(file, 'utf8') }));
}

/** Calls `visit` with each node and its ancestors, nearest first. Returning false skips a node's children. */
export function walk(file: string, code: string, visit: (node: Node, ancestors: Node[]) => unknown): void {
  const enter = (node: Node | null, ancestors: Node[]) => {
    if (typeof node?.type !== 'string' || visit(node, ancestors) === false) return;
    const inside = [node, ...ancestors];
    for (const child of Object.values(node).flat()) if (typeof child === 'object') enter(child, inside);
  };
  enter(parseAst(code, { lang: file.endsWith('x') ? 'tsx' : 'ts' }) as Node, []);
}

export const isMessageCall = (node?: Node) => node?.type === 'CallExpression' && /^tx?$/.test(node.callee.name ?? '');

/** Returns the text of a string, or of a template without expressions. */
export function textOf(node?: Node): string | undefined {
  if (node?.type === 'TemplateLiteral' && !node.expressions.length) return node.quasis[0].value.cooked;
  return node?.type === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}

/** Returns the text of any string, with a 0 for each expression of a template. */
export function stringOf(node: Node): string | undefined {
  if (node.type === 'TemplateLiteral') return node.quasis.map((part: Node) => part.value.cooked).join('0');
  return /^(Literal|JSXText)$/.test(node.type) && typeof node.value === 'string' ? node.value : undefined;
}

export const lineAt = (code: string, offset: number) => code.slice(0, offset).split('\n').length;
