// Knows each line that the person wrote, and looks for it on disk and in git. It uses none of the product's code.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { git } from '../repos.ts';

export type Files = Map<string, string>;

interface Line {
  /** By thread: the file from which a rewind or an undo took it. */
  takenBy: Map<string, string>;
  /** It was written while no turn ran and has been on disk since, so nothing can mistake it for an agent's. */
  isPlainlyOwn: boolean;
  /** A rewind listed its file among the agent's, and the person went ahead. */
  passedAsAgents?: boolean;
}

const linesIn = (text: string) => text.match(/person-\d+/g) ?? [];
const linesOf = (files: Files) => new Map([...files].flatMap(([file, text]) => linesIn(text).map((l) => [l, file])));

export const blobId = (text: string) => createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex');

export function filesIn(root: string): Files {
  const entries = fs.existsSync(root) ? fs.readdirSync(root, { withFileTypes: true }) : [];
  return new Map(
    entries.flatMap((entry): [string, string][] => {
      const file = path.join(root, entry.name);
      if (entry.name === '.git') return [];
      if (!entry.isDirectory()) return [[entry.name, fs.readFileSync(file, 'utf8')]];
      return [...filesIn(file)].map(([inner, text]) => [`${entry.name}/${inner}`, text]);
    }),
  );
}

export function differing(one: Files, other: Files): string[] {
  return [...new Set([...one.keys(), ...other.keys()])].filter((file) => one.get(file) !== other.get(file)).sort();
}

/** The id of each file in a commit, or else in the index. */
export function idsIn(root: string, commit?: string): Files {
  const listed = commit ? git(root, 'ls-tree', '-rz', commit) : git(root, 'ls-files', '-sz');
  return new Map([...listed.matchAll(/(\w{40})(?: 0)?\t([^\0]+)/g)].map(([, id, file]) => [file, id]));
}

export class Oracle {
  files: Files = new Map();
  /** Folders other than the checkout that the person knows of. */
  readonly elsewhere = new Set<string>();
  readonly #lines = new Map<string, Line>();
  readonly #versions = new Set<string>();
  readonly #project: string;
  #root = '';
  #count = 0;

  constructor(project: string) {
    this.#project = project;
  }

  /** The work goes on in this checkout. */
  enter(root: string): void {
    if (this.#root) this.elsewhere.add(this.#root);
    this.#root = root;
    this.files = new Map();
    this.accept();
  }

  newLine(isPlainlyOwn: boolean): string {
    const line = `person-${++this.#count}`;
    this.#lines.set(line, { takenBy: new Map(), isPlainlyOwn });
    return line;
  }

  /** The person or an agent has changed files. What they overwrote or moved is their own doing. */
  accept(): void {
    const before = linesOf(this.files);
    this.#read();
    const now = linesOf(this.files);
    for (const [line, file] of before) if (now.get(line) !== file) this.#lines.delete(line);
    for (const [file, text] of this.files) this.#versions.add(`${file}\0${text}`);
  }

  /** A discarded hunk leaves a file in a state that nobody wrote. */
  allow(file: string, text?: string): void {
    this.#versions.add(`${file}\0${text}`);
  }

  expectUntouched(): void {
    expect(differing(this.files, filesIn(this.#root)), 'files that changed unasked').toEqual([]);
  }

  /** After a rewind or an undo, also one that was cut short. Returns the files that it changed. */
  afterRestore(threadId: string, isListedAsAgents: (file: string) => boolean): string[] {
    const before = this.files;
    this.#read();
    const changed = differing(before, this.files);
    const isWhole = (file: string) => !this.files.has(file) || this.#versions.has(`${file}\0${this.files.get(file)}`);
    expect(changed.filter(isWhole), 'files in a state that someone wrote').toEqual(changed);
    const [then, now] = [linesOf(before), linesOf(this.files)];
    for (const [text, line] of this.#lines) {
      const file = then.get(text);
      if (!file && now.has(text)) line.takenBy.delete(threadId);
      if (!file || now.has(text)) continue;
      const asAgents = isListedAsAgents(file);
      expect(asAgents && line.isPlainlyOwn, `${text} in ${file} was taken for the agent's`).toBe(false);
      line.takenBy.set(threadId, file);
      line.isPlainlyOwn = false;
      line.passedAsAgents ||= asAgents;
    }
    return changed;
  }

  /** `named` are the files whose versions the person agreed to lose with the thread. */
  afterDeletion(threadId: string, named: string[]): void {
    for (const [text, line] of this.#lines) {
      const file = line.takenBy.get(threadId);
      line.takenBy.delete(threadId);
      if (file && (line.passedAsAgents || named.includes(file))) this.#lines.delete(text);
    }
  }

  /** The person agreed to lose these files of the checkout and, with `commits`, its branch. */
  giveUp(files: string[], commits: string[]): void {
    const committed = commits.length ? git(this.#project, 'show', '--format=', ...commits) : '';
    for (const line of linesIn(committed + files.map((file) => this.files.get(file)).join())) this.#lines.delete(line);
  }

  /** The lines that are neither on disk nor in git. */
  missing(): string[] {
    const onDisk = [this.#root, ...this.elsewhere].flatMap((folder) => [...filesIn(folder).values()]);
    const found = new Set(linesIn(onDisk.join()));
    const absent = [...this.#lines.keys()].filter((line) => !found.has(line));
    const committed = new Set(absent.length ? linesIn(git(this.#project, 'log', '--all', '-p', '--format=')) : []);
    return absent.filter((line) => !committed.has(line));
  }

  /** That an undo does have the others is proved by undoing. */
  expectNoneLost(): void {
    const lost = this.missing().filter((line) => !this.#lines.get(line).takenBy.size);
    expect(lost, 'lines of the person that are nowhere').toEqual([]);
  }

  /** A daemon that was killed may have left its temporary folder, until the next one starts. */
  #read(): void {
    this.files = new Map([...filesIn(this.#root)].filter(([file]) => !file.startsWith('.afterturn-rewind-')));
  }
}
