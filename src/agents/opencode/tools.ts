import type { ToolPart } from '@opencode-ai/sdk/v2/client';
import type { ItemPatch } from '../../protocol/events.ts';
import type { Diff, ItemOf } from '../../protocol/records.ts';
import { savedImage } from '../common/attachments.ts';
import { diffOfNewFile, diffOfPatch, shownPath } from '../common/diff.ts';
import { describeCall } from '../common/tool-call.ts';
import type { TranscriptPorts } from './frames.ts';

type Fields = Record<string, unknown>;

const CATEGORIES = new Map<string, ItemOf<'tool'>['category']>([
  ['bash', 'command'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['grep', 'search'],
  ['glob', 'search'],
  ['list', 'search'],
  ['webfetch', 'web'],
  ['websearch', 'web'],
  ['task', 'subagent'],
]);

/** The message id is included, because some providers restart their call numbering in each reply. */
export const toolItemId = ({ messageID, callID }: { messageID: string; callID: string }) => `${messageID}-${callID}`;

export const metadataOf = ({ state }: ToolPart): Fields => ('metadata' in state && state.metadata) || {};

export const describeTool = ({ tool, state }: ToolPart, cwd: string) =>
  describeCall(tool, CATEGORIES.get(tool) ?? 'other', state.input ?? {}, cwd);

/** Reads the diffs from a tool's result or its permission request, which describe edits in the same way. */
export function diffsOf({ files, diff, filepath, filediff }: Fields, cwd: string): Diff[] | undefined {
  if (Array.isArray(files) && files.every((file) => typeof file?.patch === 'string')) {
    return files.map(({ filePath, movePath, patch, type }) =>
      diffOfPatch(shownPath(cwd, movePath ?? filePath), patch, type === 'add' || type === 'delete' ? type : 'edit'),
    );
  }
  const file = filepath ?? (filediff as Fields | undefined)?.file;
  return typeof diff === 'string' && typeof file === 'string' ? [diffOfPatch(shownPath(cwd, file), diff)] : undefined;
}

/** If `stopped`, the user has cancelled the work, so a failed call counts as cancelled. */
export function toolOutcome(part: ToolPart, stopped: boolean, ports: TranscriptPorts): ItemPatch | undefined {
  const { cwd } = ports;
  const { state } = part;
  const metadata = metadataOf(part);
  const failed = stopped || metadata.interrupted ? 'cancelled' : 'failed';
  if (state.status === 'error')
    return { status: failed, output: [metadata.output, state.error].filter(Boolean).join('\n') };
  if (state.status !== 'completed') return undefined;
  const { exit, exists, filepath } = metadata;
  const isNewFile = exists === false && typeof filepath === 'string' && typeof state.input.content === 'string';
  const diffs = isNewFile
    ? [diffOfNewFile(shownPath(cwd, filepath), String(state.input.content))]
    : diffsOf(metadata, cwd);
  const images = state.attachments
    ?.filter(({ mime, url }) => mime.startsWith('image/') && url.startsWith('data:'))
    .flatMap(({ filename, mime, url }) => savedImage(ports, mime, url.slice(url.indexOf(',') + 1), filename));
  return {
    status: exit === undefined || exit === 0 ? 'completed' : failed,
    output: state.output,
    exitCode: typeof exit === 'number' ? exit : undefined,
    images: images?.length ? images : undefined,
    // A result without diffs must not clear them: an overwritten file's diff comes only with its approval.
    ...(diffs && { diffs }),
  };
}
