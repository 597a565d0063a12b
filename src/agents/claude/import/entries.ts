// The records of Claude's session files, as CLI 2.1.358 writes them.
import type { AgentTerminal, SessionEntry } from '../../adapter.ts';
import { LastBranch } from '../../common/branch.ts';
import { jsonLinesIn, linesSince } from '../../common/json-lines.ts';
import { DAMAGED, type ImportWriter, type Prompt } from '../../import-writer.ts';
import { usageIn } from '../translate/calls.ts';
import type { AssistantFrame } from '../translate/signals.ts';
import { type ToolResult, textOf, type UserContent } from '../translate/tools.ts';
import type { CostsBySession } from './costs.ts';
import { fileOf } from './files.ts';
import type { Sidechain, Sidechains } from './sidechains.ts';

/** The model name on a message that the Claude program wrote itself, such as an error. */
export const NO_MODEL = '<synthetic>';

type Origin = { kind: string };

export type Entry = {
  uuid: string;
  parentUuid: string | null;
  /** Set in place of `parentUuid` on the first record after a compaction. */
  logicalParentUuid?: string;
  timestamp: string;
  isSidechain?: boolean;
} & (
  | {
      type: 'user';
      message: { content: UserContent };
      toolUseResult?: unknown;
      promptId?: string;
      permissionMode?: string;
      origin?: Origin;
      /** Set on the record that starts a turn. */
      turnOrigin?: string;
      isMeta?: boolean;
      isCompactSummary?: boolean;
    }
  | {
      type: 'assistant';
      message: AssistantFrame['message'];
      isApiErrorMessage?: boolean;
      /** On a record that a fork copied, the id of the original session. */
      requestSessionId?: string;
    }
  | { type: 'system'; subtype: string; content?: string; compactMetadata?: { trigger: string } }
  | { type: 'attachment'; attachment: { type: string; prompt?: UserContent; origin?: Origin; isMeta?: boolean } }
  | { type: 'progress' }
);
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;

export const resultsIn = (content: UserContent): ToolResult[] =>
  Array.isArray(content) ? content.flatMap((block) => (block?.type === 'tool_result' ? block : [])) : [];

/** Whose records to read: the root agent's or a subagent's. A subagent has the whole file, unless `sidechain` is given. */
export type Speaker =
  { root: { onProgress(fraction: number): void; sidechains: Sidechains } } | { sidechain?: Sidechain };

/** Yields the conversation in a file, without rewound turns. Records with no uuid are metadata, and are left out. */
export async function* conversationIn(file: string, writer: ImportWriter, costs: CostsBySession, speaker: Speaker) {
  const { root, sidechain } = { root: undefined, sidechain: undefined, ...speaker };
  const isRelevant = (entry?: Entry): entry is Entry =>
    typeof entry?.uuid === 'string' && (sidechain?.uuids.has(entry.uuid) ?? !(root && entry.isSidechain));
  const branch = new LastBranch();
  /** A model call has a record for each block, and only the last has all its tokens. */
  const callEnds = new Map<string, string>();
  const first = sidechain?.start ?? 0;
  let size = first;
  for await (const { entry, end } of jsonLinesIn<Entry>(file, first)) {
    if (end > (sidechain?.end ?? Infinity)) break;
    if (root) costs.own.note(entry);
    if (entry?.isSidechain) root?.sidechains.add(entry, size, end, () => userTextIn(entry));
    if (isRelevant(entry)) branch.add(entry.uuid, entry.logicalParentUuid ?? entry.parentUuid);
    if (entry?.type === 'assistant' && entry.message?.usage && entry.message.model !== NO_MODEL)
      callEnds.set(entry.message.id, entry.uuid);
    size = end;
    if (root && writer.upTo && entry?.uuid === writer.upTo) break;
  }
  const kept = branch.ids();
  const seen = new Map<string, 'kept' | 'abandoned'>();
  for await (const { entry, end } of jsonLinesIn<Entry>(file, first)) {
    // Claude may have appended to the file since the first pass.
    if (end > size) return;
    root?.onProgress(end / size);
    if (!entry && !sidechain) writer.skip(DAMAGED);
    if (!isRelevant(entry) || seen.has(entry.uuid)) continue;
    // The results of parallel calls are dead ends too, so only a prompt can start an abandoned branch.
    const abandoned = !kept.has(entry.uuid) && (isPrompt(entry) || seen.get(entry.parentUuid ?? '') === 'abandoned');
    seen.set(entry.uuid, abandoned ? 'abandoned' : 'kept');
    if (!abandoned) yield entry;
    if (entry.type !== 'assistant' || callEnds.get(entry.message?.id) !== entry.uuid || !entry.message.usage) continue;
    const [usage, at] = [usageIn(entry.message), Date.parse(entry.timestamp)];
    const shareUsd = (await costs.of(entry.requestSessionId)).take(usage, at);
    const call = { call: entry.message.id, usage, at, shareUsd };
    if (abandoned) writer.countCallOutsideTurn(call);
    else writer.countCall(call);
  }
}

const isPrompt = (entry: Entry) =>
  entry.type === 'user' && entry.toolUseResult === undefined && !resultsIn(entry.message?.content).length;

export const entriesSince: NonNullable<AgentTerminal['entriesSince']> = async ({ since, ...session }, env) =>
  linesSince<Entry, SessionEntry>(await fileOf(session, env), since, (entry, at) => {
    if (!entry.uuid || entry.isSidechain) return undefined;
    const isReply = entry.type === 'assistant' && (entry.message?.model !== NO_MODEL || entry.isApiErrorMessage);
    const role = isPrompt(entry) ? 'prompt' : isReply ? 'reply' : undefined;
    return { id: entry.uuid, parentId: entry.logicalParentUuid ?? entry.parentUuid, at, role };
  });

export function promptIn(content: UserContent): Prompt {
  const images = (typeof content === 'string' ? [] : content).flatMap((block) =>
    block.type === 'image' && block.source.type === 'base64'
      ? { mediaType: block.source.media_type, base64: block.source.data }
      : [],
  );
  return { text: userText(content), images };
}

/** Matches the tags that an editor, or Claude itself, adds before or after the user's text. */
const ADDED = /^<(ide_\w+|system-reminder)(?: [^>]*)?>/;

/** Returns only what the user typed. A tag in the middle of a line is kept, since the user may have quoted it. */
function userText(content: UserContent): string {
  const blocks = typeof content === 'string' ? [content] : content.map((block) => textOf([block]));
  return blocks.map(withoutAdded).filter(Boolean).join('\n');
}

function withoutAdded(text: string): string {
  const kept: string[] = [];
  for (let rest = text; rest; ) {
    const tag = ADDED.exec(rest)?.[1];
    const close = tag ? rest.indexOf(`</${tag}>`) : -1;
    // A tag that never closes would be searched for again on each line.
    if (tag && close === -1) return [...kept, rest].join('');
    const end = tag ? close + tag.length + 3 : rest.indexOf('\n') + 1 || rest.length;
    if (!tag) kept.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  const words = kept.join('');
  return words === text ? text : words.trim();
}

const userTextIn = (entry: Entry) => (entry.type === 'user' ? userText(entry.message?.content ?? '') : '');

const MAX_OPENING_BYTES = 1024 * 1024;

/** The first thing that the user typed, other than a command. */
export async function openingIn(file: string): Promise<string | undefined> {
  for await (const { entry, end } of jsonLinesIn<Entry>(file)) {
    const isOwn = entry?.type === 'user' && !entry.isSidechain && !entry.isMeta && !entry.isCompactSummary;
    const words = isOwn && userTextIn(entry);
    if (words && !/^(<[a-z-]+>|\[Request interrupted)/.test(words)) return words;
    if (end > MAX_OPENING_BYTES) break;
  }
  return undefined;
}

/** Returns the text between `<tag>` and `</tag>`. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start === -1 || end === -1 ? undefined : text.slice(start + tag.length + 2, end);
}
