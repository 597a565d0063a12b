// Every agent's models as one list, and a choice from it as a thread's settings.
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { AgentInfo, Catalog } from '../../protocol/agents.ts';
import type { Input } from '../../protocol/inputs.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { type Params, RpcError } from '../frames.ts';
import { APPROVAL_POLICY, choicesOf, DEFAULT, type Head, PLAN, settingsOf } from '../project/threads.ts';
import type { Door } from '../server.ts';
import { codexHome } from '../stock.ts';
import { type Methods, method, onThread, text } from './method.ts';
import { enterPlan, leavePlan, modeForDraft } from './modes.ts';

/** The terminal UI waits for its first list before it draws, and asks again when its picker opens. */
const FIRST_LIST_MS = 500;
const LIST_MS = 10_000;

export const OWN_PERMISSIONS =
  "Codex's permission settings do not apply to this agent. Choose one of its own modes with `afterturn codex --mode MODE` or `afterturn set THREAD --mode MODE`.";

export const CHOICES = {
  model: text,
  effort: text,
  collaborationMode: z
    .object({ mode: z.string(), settings: z.object({ model: text, reasoning_effort: text }) })
    .nullish(),
  sandboxPolicy: z.unknown().optional(),
  approvalPolicy: z.unknown().optional(),
  permissions: text,
  cwd: text,
};
export type Choices = z.output<z.ZodObject<typeof CHOICES>>;

export function modelIn(params: Params): string | undefined {
  const { model, collaborationMode } = params as Choices;
  const named = collaborationMode?.settings?.model || model;
  return typeof named === 'string' ? named : undefined;
}

/** The agent and model that a name carries, if it is one of ours. */
export async function ourModel(door: Door, name: unknown) {
  const [, agent, model] = (typeof name === 'string' && /^([^/]+)\/(.+)$/.exec(name)) || [];
  if (!agent || !model) return undefined;
  const { agents } = await door.call('listAgents');
  return agents.some((info) => info.name === agent) ? { agent, model: model === DEFAULT ? null : model } : undefined;
}

/** Clients repeat every choice with every message, so only what differs from the thread is a change. */
async function changeOf(door: Door, head: Head, params: Choices): Promise<Input<'updateThread'>> {
  const now = choicesOf(head);
  const name = modelIn(params) ?? now.model;
  const mode = params.collaborationMode?.mode ?? now.mode;
  const effort = params.collaborationMode?.settings.reasoning_effort ?? params.effort ?? now.effort;
  const chosen = name === now.model ? undefined : await ourModel(door, name);
  const isForeign = name !== now.model && !chosen;
  if (isForeign && !door.options.agent) door.warnOnce(head.id, `This thread runs on ${now.model}, not on ${name}.`);
  const change: Input<'updateThread'> = { ...chosen };
  const switches = chosen !== undefined && chosen.agent !== head.agent;
  // Another model's efforts mean nothing to this agent.
  if (!isForeign && (switches || effort !== now.effort)) change.effort = effort === DEFAULT ? null : effort;
  if (mode === PLAN && (switches || now.mode !== PLAN)) change.mode = enterPlan(door, head);
  else if (mode !== now.mode) change.mode = await leavePlan(door, head.id, chosen?.agent ?? head.agent);
  return change;
}

/** Codex's own profiles begin with a colon. With no stock server, the others are the agent's modes. */
const modeIn = (door: Door, { permissions }: Choices) =>
  door.stock || permissions?.startsWith(':') ? undefined : permissions;
const hasCodexPermissions = (door: Door, params: Choices) =>
  !modeIn(door, params) &&
  Boolean(params.sandboxPolicy || params.permissions || (params.approvalPolicy ?? APPROVAL_POLICY) !== APPROVAL_POLICY);

/** A client starts a thread ahead of need, and may learn its folder only with the first message. */
async function moveTo(door: Door, threadId: string, folder: string): Promise<void> {
  const head = await door.headOf(threadId);
  const cwd = path.resolve(head.cwd, folder);
  const draft = door.drafts.get(threadId);
  if (draft) draft.head = { ...head, cwd };
  else if ((await realpath(cwd).catch(() => cwd)) !== head.cwd)
    door.warnOnce(threadId, `This thread works in ${head.cwd}, not in ${cwd}. Start a new one for that folder.`);
}

export async function applyChoices(door: Door, threadId: string, params: Choices, mode?: string | null): Promise<void> {
  if (hasCodexPermissions(door, params)) door.warnOnce(threadId, OWN_PERMISSIONS);
  if (params.cwd) await moveTo(door, threadId, params.cwd);
  const head = await door.headOf(threadId);
  const change = { ...(await changeOf(door, head, params)), ...(mode && { mode }) };
  const draft = door.drafts.get(threadId);
  if (!Object.keys(change).length) return;
  if (!draft) return void (await door.call('updateThread', { threadId, ...change }));
  const { agent = head.agent, ...chosen } = change;
  const carried = 'mode' in chosen ? undefined : await modeForDraft(door, head.agent, head.settings.mode, agent);
  const settings = Object.entries({ ...(agent === head.agent && head.settings), mode: carried, ...chosen });
  draft.head = { ...head, agent, settings: Object.fromEntries(settings.filter(([, value]) => value)) };
}

function modelsOf({ name, label, capabilities }: AgentInfo, { models }: Pick<Catalog, 'models'>) {
  const efforts = [...new Set(models.flatMap((model) => model.efforts))];
  const own = { id: DEFAULT, label, description: `The model that ${label} uses by itself`, efforts };
  return [own, ...models.filter(({ id }) => id !== DEFAULT)].map((model) => ({
    id: `${name}/${model.id}`,
    model: `${name}/${model.id}`,
    displayName: model === own ? label : `${label}: ${model.label}`,
    description: model.description ?? '',
    hidden: false,
    isDefault: false,
    defaultReasoningEffort: DEFAULT,
    supportedReasoningEfforts: [DEFAULT, ...model.efforts].map((reasoningEffort) => ({
      reasoningEffort,
      description: reasoningEffort === DEFAULT ? `${label}'s own setting` : '',
    })),
    inputModalities: capabilities.images ? ['text', 'image'] : ['text'],
  }));
}

/** An agent that cannot start is left out, and one that is slow to has only its default model so far. */
async function ourModels(door: Door) {
  const { agents, defaultAgent } = await door.call('listAgents');
  const first = door.options.agent ?? defaultAgent;
  const offered = agents.filter(({ name, scripted }) => name === first || !scripted);
  const catalogs = new Map<string, Catalog | undefined>();
  const asks = offered.map(async ({ name: agent }) =>
    catalogs.set(agent, await door.call('getCatalog', { agent }).catch(() => undefined)),
  );
  await settlesWithin(systemClock, door.stock || door.hasListedModels ? LIST_MS : FIRST_LIST_MS, Promise.all(asks));
  door.hasListedModels = true;
  return offered
    .filter(({ name }) => name === first || !catalogs.has(name) || catalogs.get(name))
    .sort((a, b) => Number(b.name === first) - Number(a.name === first))
    .flatMap((info) => modelsOf(info, catalogs.get(info.name) ?? { models: [] }))
    .map((model, at) => ({ ...model, isDefault: at === 0 && (!door.stock || door.options.agent !== undefined) }));
}

const Edit = z.looseObject({ keyPath: z.string(), value: z.unknown() });

/** A client saves its chosen model in Codex's config, where one of ours would break plain `codex`. */
async function writeConfig(door: Door, edits: z.output<typeof Edit>[], params: object) {
  const model = edits.find(({ keyPath }) => /(^|\.)model$/.test(keyPath));
  const isOurs = !door.stock || (await ourModel(door, model?.value));
  const isChoice = ({ keyPath, value }: z.output<typeof Edit>) =>
    isOurs
      ? /(^|\.)(model|\w*reasoning_effort|service_tier)$/.test(keyPath)
      : keyPath.endsWith('_effort') && value === DEFAULT;
  const kept = edits.filter((edit) => !isChoice(edit));
  if (!kept.length) return { status: 'ok', version: '', filePath: path.join(codexHome(), 'config.toml') };
  if (!door.stock) throw new RpcError("Afterturn changes none of Codex's settings. Change this one in plain `codex`.");
  return door.stock.call('config/batchWrite', { ...params, edits: kept });
}

export const modelMethods: Methods = {
  'model/list': method({ cursor: text }, async (door, params) => {
    const [ours, theirs] = await Promise.all([
      params.cursor ? [] : ourModels(door),
      door.stock?.call<{ data: object[]; nextCursor: string | null }>('model/list', params),
    ]);
    // With an agent that takes every new thread, the stock server's models would only mislead.
    if (!theirs || door.options.agent) return { data: ours, nextCursor: null };
    return { ...theirs, data: [...theirs.data, ...ours] };
  }),
  'config/batchWrite': method({ edits: z.array(Edit) }, (door, params) => writeConfig(door, params.edits, params)),
  'config/value/write': method(
    { ...Edit.shape, mergeStrategy: text },
    (door, { keyPath, value, mergeStrategy, ...rest }) => writeConfig(door, [{ keyPath, value, mergeStrategy }], rest),
  ),
};

export const settingsMethods: Methods = {
  'thread/settings/update': method({ ...onThread, ...CHOICES }, async (door, params, answered) => {
    // Accepting it would let the user believe in a sandbox that there is not.
    if (hasCodexPermissions(door, params) && !params.model && !params.effort) throw new RpcError(OWN_PERMISSIONS);
    const { threadId } = params;
    // Only here: the profile that a message repeats could undo a stricter mode that was chosen elsewhere.
    await applyChoices(door, threadId, params, modeIn(door, params));
    // The terminal UI holds messages back until it hears this, also when nothing has changed.
    const threadSettings = settingsOf(await door.headOf(threadId));
    void answered.then(() => door.notify('thread/settings/updated', { threadId, threadSettings }));
    return {};
  }),
};
