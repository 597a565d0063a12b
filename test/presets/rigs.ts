// The presets that `npm run test:presets` pins, on the scripted model.
import path from 'node:path';
import { backgroundShell, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { writeFile } from '../acp/rigs.ts';
import { type Rig, untilExists } from '../contract/contract.ts';
import { AGENTS_PATH } from '../support/agents.ts';

const PATH = [path.join(import.meta.dirname, 'node_modules/.bin'), AGENTS_PATH].join(path.delimiter);

export const codebuddy: Rig = {
  agent: 'codebuddy',
  setUp({ home, modelUrl }) {
    const model = { id: 'm1', apiKey: 'scripted', url: `${modelUrl}/v1/chat/completions`, supportsToolCall: true };
    writeFile(path.join(home, '.codebuddy/models.json'), { models: [model], availableModels: ['m1'] });
    writeFile(path.join(home, '.codebuddy/settings.json'), { model: 'm1' });
    return {
      PATH,
      CODEBUDDY_API_KEY: 'scripted',
      CODEBUDDY_BASE_URL: `${modelUrl}/v1`,
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    };
  },
  command: shell,
  continuation: (file, wake) => ({ go: [use(backgroundShell(untilExists(file))), say('started')], wake: [wake] }),
  process: /\/codebuddy --acp/,
};

/** It has no continuation: over ACP, the result of a background command waits for the next prompt. */
export const omp: Rig = {
  agent: 'omp',
  setUp({ home, modelUrl }) {
    const stub = { baseUrl: modelUrl, api: 'anthropic-messages', apiKey: 'scripted', models: [{ id: 'm1' }] };
    // JSON is YAML too.
    writeFile(path.join(home, '.omp/agent/models.yml'), { providers: { stub } });
    writeFile(path.join(home, '.omp/agent/config.yml'), {
      modelRoles: { default: 'stub/m1' },
      startup: { checkUpdate: false },
    });
    return { PATH, ANTHROPIC_API_KEY: undefined, DO_NOT_TRACK: '1', PI_NO_TITLE: '1' };
  },
  command: (command) => tool('bash', { command }),
  process: /^omp\b|\/omp acp/,
};

/** It does not stream a continuation's reply, which the contract's case needs. Its test file has one in that place. */
export const qwen: Rig = {
  agent: 'qwen',
  setUp({ home, modelUrl }) {
    writeFile(path.join(home, '.qwen/settings.json'), {
      security: { auth: { selectedType: 'openai' } },
      general: { enableAutoUpdate: false },
      // In its own default mode, a second model call decides what to ask.
      tools: { approvalMode: 'default' },
      // These errands repeat the conversation to the model, which would count as steps of a play.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
      ui: { enableFollowupSuggestions: false },
      privacy: { usageStatisticsEnabled: false },
    });
    return {
      PATH,
      ANTHROPIC_API_KEY: undefined,
      OPENAI_BASE_URL: `${modelUrl}/v1`,
      OPENAI_API_KEY: 'scripted',
      OPENAI_MODEL: 'm1',
    };
  },
  command: (command) => tool('run_shell_command', { command }),
  process: /qwen.* --acp/,
};

/** It has no continuation: it keeps a prompt open until its background commands have ended. */
export const copilot: Rig = {
  agent: 'copilot',
  setUp({ home, modelUrl }) {
    writeFile(path.join(home, '.copilot/providers.json'), {
      providers: [{ name: 'stub', type: 'openai', baseUrl: `${modelUrl}/v1`, apiKey: 'scripted' }],
      models: [{ id: 'm1', provider: 'stub' }],
    });
    return { PATH, COPILOT_OFFLINE: 'true', COPILOT_AUTO_UPDATE: 'false', COPILOT_MODEL: 'stub/m1' };
  },
  command: (command) => tool('bash', { command, description: command }),
  process: /copilot --acp/,
};
