// Runs inside Pi, which loads it as one file: it can import only types from its neighbours.
// It holds each call that could change something until the host answers. The host applies the permission mode.
import { access, readFile } from 'node:fs/promises';
import {
  createEditTool,
  createWriteTool,
  type ExtensionAPI,
  generateUnifiedPatch,
} from '@earendil-works/pi-coding-agent';
import type { APPROVAL_TITLE, HeldCall, Verdict } from './frames.ts';

const TITLE: typeof APPROVAL_TITLE = 'afterturn:approval';
const READERS = new Set(['read', 'grep', 'find', 'ls']);

export default function approvals(pi: ExtensionAPI): void {
  const onlyReads = (name: string) =>
    READERS.has(name) || pi.getAllTools().find((tool) => tool.name === name)?.annotations?.readOnlyHint;

  pi.on('tool_call', async ({ toolCallId, toolName, input }, { cwd, ui, signal }) => {
    if (onlyReads(toolName)) return undefined;
    // A call that cannot be rehearsed is still put to the user, and then fails with Pi's own message.
    const edit = await rehearse(toolName, input, cwd).catch(() => undefined);
    const call: HeldCall = { toolCallId, toolName, input, edit };
    // Without the signal, an abort would wait for this dialog for ever.
    const answer = await ui.input(TITLE, JSON.stringify(call), { signal });
    const verdict: Verdict = answer ? JSON.parse(answer) : { allowed: false, reason: 'The user stopped this call.' };
    return verdict.allowed ? undefined : { block: true, reason: verdict.reason };
  });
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
