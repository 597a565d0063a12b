// This extension runs inside Pi, as a single file that can import only types from this project. It pauses each call
// that reads a file or could change something until Afterturn, which applies the permission mode, has answered.
import { access, readFile, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, sep } from 'node:path';
import {
  createEditTool,
  createLsTool,
  createWriteTool,
  type ExtensionAPI,
  generateUnifiedPatch,
  getDocsPath,
} from '@earendil-works/pi-coding-agent';
import type { APPROVAL_TITLE, HeldCall, Verdict } from './frames.ts';

const TITLE: typeof APPROVAL_TITLE = 'afterturn:approval';
const READERS = new Set(['read', 'grep', 'find', 'ls']);
/** Matches the files in which Pi keeps the full text of an output that it has shortened. */
const OUTPUT_FILE = /^pi-[a-z]+-[0-9a-f]{16}\.\w+$/;

export default function approvals(pi: ExtensionAPI): void {
  const onlyReads = (name: string) => pi.getAllTools().find((tool) => tool.name === name)?.annotations?.readOnlyHint;

  /** Pi tells the model to read its manual, its skills and its saved output, so those reads need no approval. */
  async function isPisOwn(file: string): Promise<boolean> {
    const skills = pi.getCommands().flatMap(({ source, sourceInfo }) => (source === 'skill' ? sourceInfo.path : []));
    const places = [
      dirname(getDocsPath()),
      ...skills.map((one) => (basename(one) === 'SKILL.md' ? dirname(one) : one)),
    ];
    const [temporary, ...real] = await Promise.all([tmpdir(), ...places].map((one) => realpath(one).catch(() => one)));
    if (dirname(file) === temporary && OUTPUT_FILE.test(basename(file))) return true;
    return real.some((place) => `${file}${sep}`.startsWith(`${place}${sep}`));
  }

  pi.on('tool_call', async ({ toolCallId, toolName, input }, { cwd, ui, signal }) => {
    const isReader = READERS.has(toolName);
    const read = isReader ? await resolveReadPath(input.path, cwd) : undefined;
    if (isReader ? read && (await isPisOwn(read)) : onlyReads(toolName)) return undefined;
    // If the dry run fails, the user is still asked, and the real call then fails with Pi's own message.
    const edit = await dryRun(toolName, input, cwd).catch(() => undefined);
    const call: HeldCall = { toolCallId, toolName, input, edit, read };
    // Without the signal, an abort would wait for this dialog forever.
    const answer = await ui.input(TITLE, JSON.stringify(call), { signal });
    const verdict: Verdict = answer ? JSON.parse(answer) : { allowed: false, reason: 'The user stopped this call.' };
    return verdict.allowed ? undefined : { block: true, reason: verdict.reason };
  });
}

/** Returns the real path that a read would open. Pi's `ls` resolves it, since all Pi's readers treat paths alike. */
async function resolveReadPath(path: unknown, cwd: string): Promise<string | undefined> {
  let written: string | undefined;
  let found: string | undefined;
  async function exists(candidate: string) {
    written ??= candidate;
    found ??= await realpath(candidate).catch(() => undefined);
    return false;
  }
  await createLsTool(cwd, { operations: { exists } })
    .execute('rehearsal', { path })
    .catch(() => {});
  return found ?? written;
}

/** Runs Pi's own tool without the final write, to get the exact path and diff that the real call would produce. */
async function dryRun(toolName: string, input: object, cwd: string): Promise<HeldCall['edit']> {
  if (toolName !== 'edit' && toolName !== 'write') return undefined;
  let edit: HeldCall['edit'];
  async function writeFile(path: string, content: string) {
    const before = await readFile(path, 'utf8').catch(() => '');
    edit = { path, patch: generateUnifiedPatch(path, before, content) };
  }
  const operations = { access, readFile, writeFile, mkdir: async () => {} };
  await (toolName === 'edit' ? createEditTool : createWriteTool)(cwd, { operations }).execute('rehearsal', input);
  return edit;
}
