import { AGENTS_PATH } from './agents.ts';

const model = (more = {}) => ({
  attachment: true,
  modalities: { input: ['text', 'image'], output: ['text'] },
  limit: { context: 200_000, output: 32_000 },
  cost: { input: 3, output: 15 },
  ...more,
});

/**
 * What to add to `scriptedEnvironment` for the pinned OpenCode to run on the scripted model, with nothing to download.
 * `config` is added to its configuration, which by itself asks for no approval.
 */
export function opencodeEnvironment({ modelUrl }: { modelUrl: string }, config = {}): Record<string, string> {
  const scripted = {
    npm: '@ai-sdk/anthropic',
    options: { baseURL: `${modelUrl}/v1`, apiKey: 'scripted-key' },
    models: {
      m1: model(),
      m2: model({ reasoning: true, variants: { high: { thinking: { type: 'enabled', budgetTokens: 4321 } } } }),
    },
  };
  return {
    PATH: AGENTS_PATH,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: 'scripted/m1',
      small_model: 'scripted/m1',
      enabled_providers: ['scripted'],
      provider: { scripted },
      share: 'disabled',
      ...config,
    }),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // It installs its plugin package into each configuration folder.
    npm_config_offline: 'true',
  };
}
