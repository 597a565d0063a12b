import fs from 'node:fs';
import path from 'node:path';
import { AGENTS_PATH } from './agents.ts';

/** Sets the pinned Pi up in `home` on the scripted model, and returns what to add to `scriptedEnvironment`. */
export function piEnvironment({ home, modelUrl }: { home: string; modelUrl: string }, settings = {}) {
  const folder = path.join(home, '.pi/agent');
  const write = (name: string, value: object) => fs.writeFileSync(path.join(folder, name), JSON.stringify(value));
  const common = {
    input: ['text', 'image'],
    contextWindow: 200_000,
    cost: { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 },
  };
  const models = [
    { ...common, id: 'm1' },
    { ...common, id: 'm2', reasoning: true },
  ];
  fs.mkdirSync(path.join(folder, 'extensions'), { recursive: true });
  write('models.json', {
    providers: { scripted: { baseUrl: modelUrl, api: 'anthropic-messages', apiKey: 'scripted-key', models } },
  });
  write('settings.json', { defaultProvider: 'scripted', defaultModel: 'm1', ...settings });
  return {
    PATH: AGENTS_PATH,
    PI_OFFLINE: '1',
    PI_TELEMETRY: '0',
    // With these, Pi would offer Anthropic's own models too.
    ANTHROPIC_API_KEY: undefined,
    ANTHROPIC_BASE_URL: undefined,
  };
}
