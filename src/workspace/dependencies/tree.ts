// Reads the layout of a `node_modules` folder.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { NODE_MODULES } from './packages.ts';

/** Tools keep caches here that name the checkout's own files, and make them again when they are missing. */
const CACHES = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '.astro', '.mf']);
/** Shims, generated clients and the manager's own state can hold the checkout's full path. */
const MAY_NAME_CHECKOUT =
  /(^|[\\/])node_modules[\\/](\.[^\\/]+|\.bin[\\/][^\\/]+|\.prisma[\\/]client[\\/][^\\/]+\.js)$/;
const PACKAGE_FOLDER = /(^|[\\/])node_modules[\\/](@[^\\/]+[\\/])?[^.@\\/][^\\/]*$/;
const FOLDERS_AT_ONCE = 16;

/** All paths are from the top of the checkout. */
export interface Tree {
  /** The entries of each `node_modules` that are worth copying, by that folder. */
  entries: Map<string, string[]>;
  packages: string[];
  links: string[];
  /** Files in which the checkout's path may have to be replaced. */
  texts: string[];
}

export async function readTree(root: string, members: string[], signal: AbortSignal): Promise<Tree> {
  const tree: Tree = { entries: new Map(), packages: [], links: [], texts: [] };
  const limit = pLimit(FOLDERS_AT_ONCE);
  async function visit(folder: string, isTop = false): Promise<void> {
    signal.throwIfAborted();
    const all = await limit(() => fs.readdir(path.join(root, folder), { withFileTypes: true }));
    const entries = isTop ? all.filter(({ name }) => !CACHES.has(name)) : all;
    if (isTop)
      tree.entries.set(
        folder,
        entries.map(({ name }) => name),
      );
    const inner: Promise<void>[] = [];
    for (const entry of entries) {
      const file = `${folder}${path.sep}${entry.name}`;
      if (entry.isSymbolicLink()) tree.links.push(file);
      else if (entry.isDirectory()) {
        if (PACKAGE_FOLDER.test(file)) tree.packages.push(file);
        inner.push(visit(file));
      } else if (entry.isFile() && MAY_NAME_CHECKOUT.test(file)) tree.texts.push(file);
    }
    await Promise.all(inner);
  }
  const folders = members.map((member) => path.join(member, NODE_MODULES));
  await Promise.all(folders.filter((each) => existsSync(path.join(root, each))).map((each) => visit(each, true)));
  return tree;
}
