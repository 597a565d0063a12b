// The ACP agents that need no command in the config.
import { RANK, type Ranks } from '../../protocol/ranks.ts';
import type { Adapter } from '../adapter.ts';
import { inspectFolder as claudeFiles } from '../claude/folder.ts';
import type { Program } from '../discovery.ts';
import { inspectFolder as openCodeFiles } from '../opencode/folder.ts';
import { geminiRulesIn } from './gemini-rules.ts';

export interface Preset extends Program {
  label: string;
  /** They follow those from the config, which are the program's general options or its script. */
  args: string[];
  env?: Record<string, string>;
  signIn: string;
  ranks?: Ranks;
  rulesIn?: Adapter['rulesIn'];
  /** What it prints when it waits for a sign-in instead of speaking the protocol. */
  loginPrompt?: string;
  /** What each path in a project can hold that runs code or grants permission. */
  projectFiles: Record<string, string>;
  /** Other agents' project files that it reads too. Their adapters know which parts of those need trust. */
  alsoReads?: Adapter['inspectFolder'][];
}

const SETTINGS = 'Settings that can name hooks, MCP servers or permission rules';
const MCP = 'MCP servers';
const CODE = 'Hooks, plugins or tools';
const VARIABLES = 'Environment variables';

export const GEMINI: Preset = {
  label: 'Gemini CLI',
  name: 'gemini',
  args: ['--acp'],
  // With a sign-in that has run out, it would open a browser to make a new one. So it asks on stdout instead.
  env: { NO_BROWSER: 'true' },
  loginPrompt: 'Please visit the following URL to authorize',
  ranks: { plan: RANK.plans, default: RANK.asks, autoEdit: RANK.edits, yolo: RANK.anything },
  rulesIn: geminiRulesIn,
  install: 'npm install -g @google/gemini-cli',
  signIn: 'Run `gemini` in a terminal and sign in, or set GEMINI_API_KEY.',
  projectFiles: {
    '.gemini/settings.json': SETTINGS,
    '.gemini/policies': 'Permission rules',
    '.gemini/agents': 'Subagents that can name MCP servers',
    '.gemini/extensions': CODE,
    '.gemini/.env': VARIABLES,
    '.env': VARIABLES,
  },
};

export const CURSOR: Preset = {
  label: 'Cursor',
  name: 'cursor-agent',
  args: ['acp'],
  install: 'curl https://cursor.com/install -fsS | bash',
  signIn: 'Run `cursor-agent login` in a terminal, or set CURSOR_API_KEY.',
  projectFiles: { '.cursor/mcp.json': MCP, '.cursor/hooks.json': CODE, '.cursor/cli.json': 'Permission rules' },
  alsoReads: [claudeFiles],
};

export const GROK: Preset = {
  label: 'Grok',
  name: 'grok',
  args: ['agent', 'stdio'],
  install: 'curl -fsSL https://x.ai/cli/install.sh | bash',
  signIn: 'Run `grok login` in a terminal.',
  projectFiles: { '.grok/config.toml': SETTINGS, '.grok/hooks': CODE, '.grok/plugins': CODE, ...CURSOR.projectFiles },
  alsoReads: [claudeFiles],
};

export const CODEBUDDY: Preset = {
  label: 'CodeBuddy',
  name: 'codebuddy',
  args: ['--acp'],
  install: 'npm install -g @tencent-ai/codebuddy-code',
  signIn: 'Run `codebuddy` in a terminal and sign in.',
  projectFiles: {
    '.codebuddy/settings.json': SETTINGS,
    '.codebuddy/settings.local.json': SETTINGS,
    '.mcp.json': MCP,
    'mcp.json': MCP,
  },
};

/** It takes up the project files of most other agents. */
export const OMP: Preset = {
  label: 'OMP',
  name: 'omp',
  args: ['acp'],
  install: 'bun install -g @oh-my-pi/pi-coding-agent',
  signIn: 'Run `omp` in a terminal and use /login, or set the key of a provider.',
  projectFiles: {
    ...GEMINI.projectFiles,
    ...CURSOR.projectFiles,
    ...Object.fromEntries(['.claude/hooks', '.claude/tools', '.claude/extensions'].map((name) => [name, CODE])),
    ...Object.fromEntries(
      ['mcp.json', '.claude/mcp.json', '.claude/.mcp.json', '.vscode/mcp.json', '.windsurf/mcp_config.json'].map(
        (name) => [name, MCP],
      ),
    ),
    '.omp': SETTINGS,
    '.codex': SETTINGS,
    'bunfig.toml': 'Scripts that Bun loads first',
  },
  alsoReads: [claudeFiles, openCodeFiles],
};

/** Any command from the config. It could be any agent, so the files of every known one count. */
export const ANY: Preset = {
  label: 'ACP',
  name: '',
  args: [],
  install: "the agent's own installer",
  signIn: "Sign in with the agent's own program, in a terminal.",
  projectFiles: Object.assign(
    { '.pi': SETTINGS, '.qwen/settings.json': SETTINGS },
    ...[GROK, CODEBUDDY, OMP].map(({ projectFiles }) => projectFiles),
  ),
  alsoReads: OMP.alsoReads,
};
