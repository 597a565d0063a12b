// Lists every agent's models as one list, and applies a client's choice from it to a thread's settings.
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { AgentInfo, Catalog } from '../../protocol/agents.ts';
import type { Input } from '../../protocol/inputs.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Connection } from '../connection.ts';
import { type Params, RpcError } from '../frames.ts';
import { APPROVAL_POLICY, choicesOf, DEFAULT, type Head, PLAN, settingsOf } from '../translate/threads.ts';
import { codexHome } from '../upstream.ts';
import { type Methods, method, onThread, text } from './method.ts';
import { enterPlan, leavePlan, modeForDraft } from './modes.ts';

/** The terminal UI waits for the first model list before it draws, so that one gets a short timeout. */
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

/** Splits a name of the form `agent/model`. Returns nothing if it does not name one of Afterturn's agents. */
export async function ourModel(connection: Connection, name: unknown) {
  const [, agent, model] = (typeof name === 'string' && /^([^/]+)\/(.+)$/.exec(name)) || [];
  if (!agent || !model) return undefined;
  const { agents } = await connection.call('listAgents');
  return agents.some((info) => info.name === agent) ? { agent, model: model === DEFAULT ? null : model } : undefined;
}

/** Clients repeat every choice with every message, so only what differs from the thread is a change. */
async function changeOf(connection: Connection, head: Head, params: Choices): Promise<Input<'updateThread'>> {
  const now = choicesOf(head);
  const name = modelIn(params) ?? now.model;
  const mode = params.collaborationMode?.mode ?? now.mode;
  const effort = params.collaborationMode?.settings.reasoning_effort ?? params.effort ?? now.effort;
  const chosen = name === now.model ? undefined : await ourModel(connection, name);
  const isForeign = name !== now.model && !chosen;
  if (isForeign && !connection.options.agent)
    connection.warnOnce(head.id, `This thread runs on ${now.model}, not on ${name}.`);
  const change: Input<'updateThread'> = { ...chosen };
  const switches = chosen !== undefined && chosen.agent !== head.agent;
  // The effort is ignored if it came with a model that is not ours, because this agent would not understand it.
  if (!isForeign && (switches || effort !== now.effort)) change.effort = effort === DEFAULT ? null : effort;
  if (mode === PLAN && (switches || now.mode !== PLAN)) change.mode = enterPlan(connection, head);
  else if (mode !== now.mode) change.mode = await leavePlan(connection, head.id, chosen?.agent ?? head.agent);
  return change;
}

/**
 * Returns the agent's mode that a profile names. Codex's own profiles begin with a colon, and with an upstream server
 * all profiles are Codex's.
 */
const modeIn = (connection: Connection, { permissions }: Choices) =>
  connection.upstream || permissions?.startsWith(':') ? undefined : permissions;
const hasCodexPermissions = (connection: Connection, params: Choices) =>
  !modeIn(connection, params) &&
  Boolean(params.sandboxPolicy || params.permissions || (params.approvalPolicy ?? APPROVAL_POLICY) !== APPROVAL_POLICY);

/** A client may name its folder only with the first message, so a draft can move. A real thread cannot. */
async function moveTo(connection: Connection, threadId: string, folder: string): Promise<void> {
  const head = await connection.headOf(threadId);
  const cwd = path.resolve(head.cwd, folder);
  const draft = connection.drafts.get(threadId);
  if (draft) draft.head = { ...head, cwd };
  else if ((await realpath(cwd).catch(() => cwd)) !== head.cwd)
    connection.warnOnce(threadId, `This thread works in ${head.cwd}, not in ${cwd}. Start a new one for that folder.`);
}

export async function applyChoices(
  connection: Connection,
  threadId: string,
  params: Choices,
  mode?: string | null,
): Promise<void> {
  if (hasCodexPermissions(connection, params)) connection.warnOnce(threadId, OWN_PERMISSIONS);
  if (params.cwd) await moveTo(connection, threadId, params.cwd);
  const head = await connection.headOf(threadId);
  const change = { ...(await changeOf(connection, head, params)), ...(mode && { mode }) };
  const draft = connection.drafts.get(threadId);
  if (!Object.keys(change).length) return;
  if (!draft) return void (await connection.call('updateThread', { threadId, ...change }));
  const { agent = head.agent, ...chosen } = change;
  const carried = 'mode' in chosen ? undefined : await modeForDraft(connection, head.agent, head.settings.mode, agent);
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

/** An agent that fails to start is left out. One that is still starting is listed with only its default model. */
async function ourModels(connection: Connection) {
  const { agents, defaultAgent } = await connection.call('listAgents');
  const first = connection.options.agent ?? defaultAgent;
  const offered = agents.filter(({ name, scripted }) => name === first || !scripted);
  const catalogs = new Map<string, Catalog | undefined>();
  const asks = offered.map(async ({ name: agent }) =>
    catalogs.set(agent, await connection.call('getCatalog', { agent }).catch(() => undefined)),
  );
  await settlesWithin(
    systemClock,
    connection.upstream || connection.hasListedModels ? LIST_MS : FIRST_LIST_MS,
    Promise.all(asks),
  );
  connection.hasListedModels = true;
  return offered
    .filter(({ name }) => name === first || !catalogs.has(name) || catalogs.get(name))
    .sort((a, b) => Number(b.name === first) - Number(a.name === first))
    .flatMap((info) => modelsOf(info, catalogs.get(info.name) ?? { models: [] }))
    .map((model, at) => ({
      ...model,
      isDefault: at === 0 && (!connection.upstream || connection.options.agent !== undefined),
    }));
}

const Edit = z.looseObject({ keyPath: z.string(), value: z.unknown() });

/** Drops edits that save one of our models in Codex's config, because they would break plain `codex`. */
async function writeConfig(connection: Connection, edits: z.output<typeof Edit>[], params: object) {
  const model = edits.find(({ keyPath }) => /(^|\.)model$/.test(keyPath));
  const isOurs = !connection.upstream || (await ourModel(connection, model?.value));
  const isChoice = ({ keyPath, value }: z.output<typeof Edit>) =>
    isOurs
      ? /(^|\.)(model|\w*reasoning_effort|service_tier)$/.test(keyPath)
      : keyPath.endsWith('_effort') && value === DEFAULT;
  const kept = edits.filter((edit) => !isChoice(edit));
  if (!kept.length) return { status: 'ok', version: '', filePath: path.join(codexHome(), 'config.toml') };
  if (!connection.upstream)
    throw new RpcError("Afterturn changes none of Codex's settings. Change this one in plain `codex`.");
  return connection.upstream.call('config/batchWrite', { ...params, edits: kept });
}

export const modelMethods: Methods = {
  'model/list': method({ cursor: text }, async (connection, params) => {
    const [ours, theirs] = await Promise.all([
      params.cursor ? [] : ourModels(connection),
      connection.upstream?.call<{ data: object[]; nextCursor: string | null }>('model/list', params),
    ]);
    // With `--agent`, every new thread runs on that agent, so the upstream models would mislead the user.
    if (!theirs || connection.options.agent) return { data: ours, nextCursor: null };
    return { ...theirs, data: [...theirs.data, ...ours] };
  }),
  'config/batchWrite': method({ edits: z.array(Edit) }, (connection, params) =>
    writeConfig(connection, params.edits, params),
  ),
  'config/value/write': method(
    { ...Edit.shape, mergeStrategy: text },
    (connection, { keyPath, value, mergeStrategy, ...rest }) =>
      writeConfig(connection, [{ keyPath, value, mergeStrategy }], rest),
  ),
};

export const settingsMethods: Methods = {
  'thread/settings/update': method({ ...onThread, ...CHOICES }, async (connection, params, answered) => {
    // Accepting Codex's permission settings would make the user believe in a sandbox that does not exist.
    if (hasCodexPermissions(connection, params) && !params.model && !params.effort) throw new RpcError(OWN_PERMISSIONS);
    const { threadId } = params;
    // Only this call sets the mode. Each message repeats it, which could undo a stricter mode chosen elsewhere.
    await applyChoices(connection, threadId, params, modeIn(connection, params));
    // The terminal UI holds messages back until it gets this notification, even if nothing has changed.
    const threadSettings = settingsOf(await connection.headOf(threadId));
    void answered.then(() => connection.notify('thread/settings/updated', { threadId, threadSettings }));
    return {};
  }),
};
