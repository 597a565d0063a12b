// Runs inside Pi, which loads it as one file: it can import only types from its neighbours.
// It holds each call that reads a file or could change something until the host answers. The host applies the permission mode.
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
/** Where Pi keeps the whole of an output that it has shortened. */
const OUTPUT_FILE = /^pi-[a-z]+-[0-9a-f]{16}\.\w+$/;

export default function approvals(pi: ExtensionAPI): void {
  const onlyReads = (name: string) => pi.getAllTools().find((tool) => tool.name === name)?.annotations?.readOnlyHint;

  /** Pi itself tells the model to read its manual, its skills and its saved output. */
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
    const read = isReader ? await placeRead(input.path, cwd) : undefined;
    if (isReader ? read && (await isPisOwn(read)) : onlyReads(toolName)) return undefined;
    // A call that cannot be rehearsed is still put to the user, and then fails with Pi's own message.
    const edit = await rehearse(toolName, input, cwd).catch(() => undefined);
    const call: HeldCall = { toolCallId, toolName, input, edit, read };
    // Without the signal, an abort would wait for this dialog for ever.
    const answer = await ui.input(TITLE, JSON.stringify(call), { signal });
    const verdict: Verdict = answer ? JSON.parse(answer) : { allowed: false, reason: 'The user stopped this call.' };
    return verdict.allowed ? undefined : { block: true, reason: verdict.reason };
  });
}

/** With links followed. All of Pi's readers resolve a path alike, with `~`, URLs and other spellings, so `ls` is asked. */
async function placeRead(path: unknown, cwd: string): Promise<string | undefined> {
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

/** Runs Pi's own tool with the write left out, so that the path and diff are those that it would make. */
async function rehearse(toolName: string, input: object, cwd: string): Promise<HeldCall['edit']> {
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
