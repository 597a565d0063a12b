// Reads the models, modes and commands of one folder. OpenCode's answers hold API keys, so never log or pass them on.
import type { OpencodeClient, UserMessage } from '@opencode-ai/sdk/v2/client';
import type { Catalog } from '../../protocol/agents.ts';
import type { Settings } from '../../protocol/records.ts';

export const THROW = { throwOnError: true } as const;

const COMPACT = { name: 'compact', description: 'Summarise the conversation so far' };

export interface Choices {
  catalog: Catalog;
  windowTokens: Map<string, number>;
  /** The default model of each mode. A prompt must name one, or OpenCode keeps using the session's last model. */
  defaultModels: Map<string | undefined, string | undefined>;
}

export async function readChoices(client: OpencodeClient): Promise<Choices> {
  const [providers, agents, commands, config] = await Promise.all([
    client.config.providers({}, THROW),
    client.app.agents({}, THROW),
    client.command.list({}, THROW),
    client.config.get({}, THROW),
  ]);
  const models = providers.data.providers.flatMap((provider) =>
    Object.values(provider.models).map((model) => ({ id: `${provider.id}/${model.id}`, provider, model })),
  );
  // OpenCode's primary agents, such as build and plan, serve as modes. The default one is listed first.
  const primaries = agents.data.filter(({ mode, hidden }) => mode !== 'subagent' && !hidden);
  const usual =
    config.data.model ?? (models.length ? await probeDefaultModel(client).catch(() => undefined) : undefined);
  const defaultModels: Choices['defaultModels'] = new Map(
    primaries.map(({ name, model }) => [name, model ? `${model.providerID}/${model.modelID}` : usual]),
  );
  const catalog: Catalog = {
    models: models.map(({ id, provider, model }) => ({
      id,
      label: model.name,
      description: provider.name,
      efforts: Object.keys(model.variants ?? {}),
    })),
    modes: primaries.map(({ name, description }) => ({ id: name, label: name, description: description ?? undefined })),
    defaults: { model: defaultModels.get(primaries[0]?.name), effort: 'default', mode: primaries[0]?.name },
    commands: [
      COMPACT,
      ...commands.data.map(({ name, description, hints }) => ({
        name,
        description: description ?? '',
        argumentHint: hints.join(' ') || undefined,
      })),
    ],
  };
  return {
    catalog,
    windowTokens: new Map(models.map(({ id, model }) => [id, model.limit.context])),
    defaultModels: defaultModels.set(undefined, defaultModels.get(primaries[0]?.name)),
  };
}

/** If its config names no model, OpenCode reveals its choice only when it stores a session's first message. */
async function probeDefaultModel(client: OpencodeClient): Promise<string | undefined> {
  const { id: sessionID } = (await client.session.create({ title: 'Afterturn' }, THROW)).data;
  try {
    const { info } = (await client.session.prompt({ sessionID, parts: [], noReply: true }, THROW)).data;
    const { model } = info as unknown as UserMessage;
    return `${model.providerID}/${model.modelID}`;
  } finally {
    await client.session.delete({ sessionID }, THROW);
  }
}

/** Returns a prompt's settings. Invalid ones throw here, because OpenCode would accept the prompt and fail later. */
export function promptSettings({ catalog, defaultModels }: Choices, { model, effort, mode }: Settings) {
  const modes = catalog.modes.map(({ id }) => id);
  const id = model ?? defaultModels.get(mode);

  if (mode && !modes.includes(mode))
    throw new Error(`OpenCode has no mode "${mode}". Choose one of: ${modes.join(', ')}.`);
  if (id && !catalog.models.some((known) => known.id === id))
    throw new Error(`OpenCode has no model "${id}". Choose one that \`afterturn models\` lists.`);
  const [providerID = '', ...name] = id?.split('/') ?? [];
  return { agent: mode, variant: effort, model: id ? { providerID, modelID: name.join('/') } : undefined };
}
