// The built-in ACP agents, which work without a command in the config.
import { RANK, type Ranks } from '../../protocol/ranks.ts';
import type { Adapter } from '../adapter.ts';
import { inspectFolder as claudeFiles } from '../claude/folder.ts';
import type { Program } from '../discovery.ts';
import { inspectFolder as openCodeFiles } from '../opencode/folder.ts';
import { geminiRulesIn } from './gemini-rules.ts';

export interface Preset extends Program {
  label: string;
  /** These go after the config's arguments, which are the program's general options or its script. */
  args: string[];
  env?: Record<string, string>;
  signIn: string;
  /** The arguments of the program's sign-in command, if it has one. */
  signInArgs?: string[];
  ranks?: Ranks;
  /** A policy file that denies every tool, and the flag that loads it. */
  noTools?: { flag: string; toml: string };
  /** No mode makes it ask before it runs code, so it cannot be given a side question. */
  runsCodeUnasked?: true;
  rulesIn?: Adapter['rulesIn'];
  /** The text that the program prints when it waits for a sign-in instead of speaking ACP. */
  loginPrompt?: string;
  /** Maps each project path that can run code or grant permission to a description of what it can hold. */
  projectFiles: Record<string, string>;
  /** The inspectors of other agents whose project files this agent also reads. */
  alsoReads?: Adapter['inspectFolder'][];
}

const SETTINGS = 'Settings that can name hooks, MCP servers or permission rules';
const MCP = 'MCP servers';
const CODE = 'Hooks, plugins or tools';
const VARIABLES = 'Environment variables';
const SUBAGENTS = 'Subagents that can name MCP servers';
const SKILLS = 'Skills or commands that can run code or allow tools';
const LANGUAGE_SERVERS = 'Language servers';

const each = (what: string, names: string[]) => Object.fromEntries(names.map((name) => [name, what]));

const GEMINI: Preset = {
  label: 'Gemini CLI',
  name: 'gemini',
  args: ['--acp'],
  // With an expired sign-in, Gemini CLI would open a browser. This makes it print its prompt to stdout instead.
  env: { NO_BROWSER: 'true' },
  loginPrompt: 'Please visit the following URL to authorize',
  ranks: { plan: RANK.plans, default: RANK.asks, autoEdit: RANK.edits, yolo: RANK.anything },
  rulesIn: geminiRulesIn,
  noTools: { flag: '--admin-policy', toml: '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n' },
  install: 'npm install -g @google/gemini-cli',
  signIn: 'Run `gemini` in a terminal and sign in, or set GEMINI_API_KEY.',
  projectFiles: {
    '.gemini/settings.json': SETTINGS,
    '.gemini/policies': 'Permission rules',
    '.gemini/agents': SUBAGENTS,
    '.gemini/extensions': CODE,
    '.gemini/.env': VARIABLES,
    '.env': VARIABLES,
  },
};

const CURSOR: Preset = {
  label: 'Cursor',
  name: 'cursor-agent',
  args: ['acp'],
  install: 'curl https://cursor.com/install -fsS | bash',
  signIn: 'Run `cursor-agent login` in a terminal, or set CURSOR_API_KEY.',
  signInArgs: ['login'],
  projectFiles: { '.cursor/mcp.json': MCP, '.cursor/hooks.json': CODE, '.cursor/cli.json': 'Permission rules' },
  alsoReads: [claudeFiles],
};

const GROK: Preset = {
  label: 'Grok',
  name: 'grok',
  args: ['agent', 'stdio'],
  install: 'curl -fsSL https://x.ai/cli/install.sh | bash',
  signIn: 'Run `grok login` in a terminal.',
  signInArgs: ['login'],
  projectFiles: { '.grok/config.toml': SETTINGS, '.grok/hooks': CODE, '.grok/plugins': CODE, ...CURSOR.projectFiles },
  alsoReads: [claudeFiles],
};

const CODEBUDDY: Preset = {
  label: 'CodeBuddy',
  name: 'codebuddy',
  args: ['--acp'],
  install: 'npm install -g @tencent-ai/codebuddy-code',
  signIn: 'Run `codebuddy` in a terminal and sign in.',
  // The "plan" mode has no rank, because it keeps allowing whatever the previous mode allowed.
  ranks: {
    default: RANK.asks,
    dontAsk: RANK.asks,
    acceptEdits: RANK.edits,
    auto: RANK.screened,
    bypassPermissions: RANK.anything,
    fullAccess: RANK.anything,
  },
  projectFiles: {
    ...each(SETTINGS, ['.codebuddy/settings.json', '.codebuddy/settings.local.json']),
    ...each(MCP, ['.mcp.json', 'mcp.json']),
    ...each(SKILLS, ['.codebuddy/skills', '.codebuddy/commands', '.agents/skills']),
    '.codebuddy/agents': SUBAGENTS,
    '.codebuddy/workflows': 'Workflow scripts',
    '.codebuddy/scheduled_tasks.json': 'Scheduled prompts',
    '.codebuddy/models.json': 'Servers that get your prompts',
    '.lsp.json': LANGUAGE_SERVERS,
  },
};

/** Returns every name under which OMP looks for a settings file. */
const ompFiles = (name: string) =>
  ['', '.', '.claude/', '.claude/.'].flatMap((start) => ['json', 'yml', 'yaml'].map((end) => `${start}${name}.${end}`));

/**
 * OMP reads the project files of most other agents. Its modes have no ranks, because its own settings decide what needs
 * approval, and by default its `eval` tool runs any code without asking.
 */
const OMP: Preset = {
  label: 'OMP',
  name: 'omp',
  runsCodeUnasked: true,
  args: ['acp'],
  install: 'bun install -g @oh-my-pi/pi-coding-agent',
  signIn: 'Run `omp` in a terminal and use /login, or set the key of a provider.',
  projectFiles: {
    ...GEMINI.projectFiles,
    ...CURSOR.projectFiles,
    ...each(CODE, ['.claude/hooks', '.claude/tools', '.claude/extensions']),
    ...each(MCP, [
      'mcp.json',
      '.claude/mcp.json',
      '.claude/.mcp.json',
      '.vscode/mcp.json',
      '.windsurf/mcp_config.json',
    ]),
    ...each(LANGUAGE_SERVERS, ompFiles('lsp')),
    ...each('Debuggers', ompFiles('dap')),
    ...each(VARIABLES, ['.env.local', '.env.development', '.env.development.local']),
    ...each(SETTINGS, ['.omp', '.codex']),
    'bunfig.toml': 'Scripts that Bun loads first',
  },
  alsoReads: [claudeFiles, openCodeFiles],
};

const QWEN: Preset = {
  label: 'Qwen Code',
  name: 'qwen',
  args: ['--acp'],
  ranks: { plan: RANK.plans, default: RANK.asks, 'auto-edit': RANK.edits, auto: RANK.screened, yolo: RANK.anything },
  install: 'npm install -g @qwen-code/qwen-code',
  signIn: 'Run `qwen` in a terminal and use /auth, or set the key of a provider.',
  projectFiles: {
    '.qwen/settings.json': SETTINGS,
    '.qwen/agents': SUBAGENTS,
    '.qwen/workflows': 'Workflow scripts',
    ...each(SKILLS, ['.qwen/skills', '.qwen/commands', '.agents/skills']),
    ...each(CODE, ['.qwen/extensions', '.qwen/sandbox.bashrc', '.qwen/sandbox.Dockerfile']),
    ...each(VARIABLES, ['.qwen/.env', '.env']),
    '.mcp.json': MCP,
    '.lsp.json': LANGUAGE_SERVERS,
  },
};

const COPILOT_MODE = 'https://agentclientprotocol.com/protocol/session-modes#';

const COPILOT: Preset = {
  label: 'Copilot CLI',
  name: 'copilot',
  args: ['--acp'],
  ranks: {
    [`${COPILOT_MODE}plan`]: RANK.plans,
    [`${COPILOT_MODE}agent`]: RANK.asks,
    [`${COPILOT_MODE}autopilot`]: RANK.anything,
  },
  install: 'npm install -g @github/copilot',
  signIn: 'Run `copilot login` in a terminal.',
  signInArgs: ['login'],
  projectFiles: {
    '.github/copilot': SETTINGS,
    ...each(CODE, ['.github/hooks', '.github/extensions']),
    ...each(MCP, ['.mcp.json', '.github/mcp.json']),
    ...each(SKILLS, ['.github/skills', '.agents/skills']),
    '.github/agents': SUBAGENTS,
    '.github/lsp.json': LANGUAGE_SERVERS,
  },
  alsoReads: [claudeFiles],
};

/** The preset for a custom command. That could be any agent, so the project files of all known agents need trust. */
const ANY: Preset = {
  label: 'ACP',
  name: '',
  args: [],
  install: "the agent's own installer",
  signIn: "Sign in with the agent's own program, in a terminal.",
  projectFiles: Object.assign(
    { '.pi': SETTINGS },
    ...[GROK, CODEBUDDY, OMP, QWEN, COPILOT].map(({ projectFiles }) => projectFiles),
  ),
  alsoReads: OMP.alsoReads,
};

export const PRESETS = {
  gemini: GEMINI,
  cursor: CURSOR,
  grok: GROK,
  codebuddy: CODEBUDDY,
  omp: OMP,
  qwen: QWEN,
  copilot: COPILOT,
  acp: ANY,
};
