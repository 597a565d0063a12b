// The records of Claude's session files, as CLI 2.1.358 writes them.
import type { OwnTerminal, SessionEntry } from '../../adapter.ts';
import { LastBranch } from '../../common/branch.ts';
import { jsonLinesIn, linesSince } from '../../common/json-lines.ts';
import { DAMAGED, type Past, type Prompt } from '../../past.ts';
import { usageIn } from '../translate/calls.ts';
import type { AssistantFrame } from '../translate/signals.ts';
import { type ToolResult, textOf, type UserContent } from '../translate/tools.ts';
import type { CostsBySession } from './costs.ts';
import { fileOf } from './files.ts';
import type { Sidechain, Sidechains } from './sidechains.ts';

/** Stands as the model of a message that Claude itself made up, such as an error. */
export const NO_MODEL = '<synthetic>';

type Origin = { kind: string };

export type Entry = {
  uuid: string;
  parentUuid: string | null;
  /** Set where a compaction has cut the chain. */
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
      /** Set on what begins a turn. */
      turnOrigin?: string;
      isMeta?: boolean;
      isCompactSummary?: boolean;
    }
  | {
      type: 'assistant';
      message: AssistantFrame['message'];
      isApiErrorMessage?: boolean;
      /** In a fork's copy: the session that it was said in. */
      requestSessionId?: string;
    }
  | { type: 'system'; subtype: string; content?: string; compactMetadata?: { trigger: string } }
  | { type: 'attachment'; attachment: { type: string; prompt?: UserContent; origin?: Origin; isMeta?: boolean } }
  | { type: 'progress' }
);
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;

export const resultsIn = (content: UserContent): ToolResult[] =>
  Array.isArray(content) ? content.flatMap((block) => (block?.type === 'tool_result' ? block : [])) : [];

/** Whose records to read: the root agent's, or a subagent's, which are the whole file unless a `sidechain` is given. */
export type Speaker =
  { root: { onProgress(fraction: number): void; sidechains: Sidechains } } | { sidechain?: Sidechain };

/** The conversation in a file, without the turns that were taken back. What has no uuid is bookkeeping. */
export async function* conversationIn(file: string, past: Past, costs: CostsBySession, speaker: Speaker) {
  const { root, sidechain } = { root: undefined, sidechain: undefined, ...speaker };
  const counts = (entry?: Entry): entry is Entry =>
    typeof entry?.uuid === 'string' && (sidechain?.uuids.has(entry.uuid) ?? !(root && entry.isSidechain));
  const branch = new LastBranch();
  /** A model call has a record for each block, and only the last has all its tokens. */
  const callEnds = new Map<string, string>();
  const first = sidechain?.start ?? 0;
  let size = first;
  for await (const { entry, end } of jsonLinesIn<Entry>(file, first)) {
    if (end > (sidechain?.end ?? Infinity)) break;
    if (root) costs.own.note(entry);
    if (entry?.isSidechain) root?.sidechains.add(entry, size, end, () => wordsIn(entry));
    if (counts(entry)) branch.add(entry.uuid, entry.logicalParentUuid ?? entry.parentUuid);
    if (entry?.type === 'assistant' && entry.message?.usage && entry.message.model !== NO_MODEL)
      callEnds.set(entry.message.id, entry.uuid);
    size = end;
    if (root && past.upTo && entry?.uuid === past.upTo) break;
  }
  const kept = branch.ids();
  const seen = new Map<string, 'kept' | 'abandoned'>();
  for await (const { entry, end } of jsonLinesIn<Entry>(file, first)) {
    // Claude may be writing to it now.
    if (end > size) return;
    root?.onProgress(end / size);
    if (!entry && !sidechain) past.skip(DAMAGED);
    if (!counts(entry) || seen.has(entry.uuid)) continue;
    // The results of parallel calls are dead ends too, so only a prompt begins a branch that was left.
    const abandoned = !kept.has(entry.uuid) && (isPrompt(entry) || seen.get(entry.parentUuid ?? '') === 'abandoned');
    seen.set(entry.uuid, abandoned ? 'abandoned' : 'kept');
    if (!abandoned) yield entry;
    if (entry.type !== 'assistant' || callEnds.get(entry.message?.id) !== entry.uuid || !entry.message.usage) continue;
    const [usage, at] = [usageIn(entry.message), Date.parse(entry.timestamp)];
    const shareUsd = (await costs.of(entry.requestSessionId)).take(usage, at);
    const call = { call: entry.message.id, usage, at, shareUsd };
    if (abandoned) past.usedAside(call);
    else past.used(call);
  }
}

const isPrompt = (entry: Entry) =>
  entry.type === 'user' && entry.toolUseResult === undefined && !resultsIn(entry.message?.content).length;

export const entriesSince: NonNullable<OwnTerminal['entriesSince']> = async ({ since, ...session }, env) =>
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
  return { text: ownWords(content), images };
}

/** What an editor, or Claude itself, puts before or after the user's words. */
const ADDED = /^<(ide_\w+|system-reminder)(?: [^>]*)?>/;

/** Tags in the middle of a line are the user's own, such as a quotation. */
function ownWords(content: UserContent): string {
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

const wordsIn = (entry: Entry) => (entry.type === 'user' ? ownWords(entry.message?.content ?? '') : '');

const MAX_OPENING_BYTES = 1024 * 1024;

/** The first thing that the user typed, other than a command. */
export async function openingIn(file: string): Promise<string | undefined> {
  for await (const { entry, end } of jsonLinesIn<Entry>(file)) {
    const isOwn = entry?.type === 'user' && !entry.isSidechain && !entry.isMeta && !entry.isCompactSummary;
    const words = isOwn && wordsIn(entry);
    if (words && !/^(<[a-z-]+>|\[Request interrupted)/.test(words)) return words;
    if (end > MAX_OPENING_BYTES) break;
  }
  return undefined;
}

/** What stands between the tags of that name. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start === -1 || end === -1 ? undefined : text.slice(start + tag.length + 2, end);
}
