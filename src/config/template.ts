import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import type { DataPaths } from '../system/paths.ts';
import { ConfigFile } from './schema.ts';

export const CONFIG_TEMPLATE = `// Afterturn's settings. Every key is optional. A change applies when you save the file.
{
  "$schema": "./config.schema.json",

  // The port on 127.0.0.1. Without this, the last one used is kept, or else a free one is taken.
  // "port": 4727,

  // A second port for paired phones, here behind a proxy that provides TLS. "afterturn pair --tailscale" needs none.
  // "remoteAccess": { "hosts": ["box.example.com"], "tls": "proxy", "port": 4728 },

  // The agent of a new thread.
  // "defaultAgent": "claude",

  // An idle agent's process ends after this long, and resumes with its context on the next message.
  // Without this, it ends after 45 s if nobody looks at it, and is kept if something would be lost with it.
  // "idleReleaseMinutes": 10,

  // Above this many agent processes, those that have been idle longest are ended. A working agent is never ended.
  // "maxLiveAgents": 12,

  // How long agents keep working while no daemon runs.
  // "daemonWaitMinutes": 30,

  // Whether the machine is kept from sleeping while an agent works.
  // "keepAwake": true,

  // If git takes longer than this to snapshot a turn's files, snapshots are paused.
  // "snapshotTimeoutSeconds": 30,

  // Where new worktrees go. Without this, in the data folder, or in ~/.afterturn/worktrees if its path has a space.
  // "worktreeFolder": "~/worktrees",

  // The shortest time between two lookups of the pull requests on a host. It grows while nothing changes.
  // "pullRequestPollSeconds": 15,

  // Bots whose comments on a pull request may wake an agent while "Keep it green" is on.
  // "pullRequestBots": [],

  // Automatic work pauses at these limits. Add threadUsd and dayUsd to limit its cost.
  // \`afterturn limits\` sets a thread's own.
  // "unattended": { "maxTurns": 50, "reservePercent": 0, "extraUsage": false, "resumeAtReset": false },

  // Commands and webhooks for when a thread needs you, fails or is done. \`afterturn notifications test\` tries them.
  // "notify": [{ "command": ["my-notifier"] }, { "webhook": "https://example.com/hook", "on": ["request", "failed"] }],

  // Saved prompts. Typing /review in the web app puts this text into the message.
  // "prompts": { "review": "Review the uncommitted changes." },

  // Whether agents are offered the tools to hand work to other agents.
  // "delegation": true,

  // Defaults for the new threads of one project and its worktrees.
  // "projects": { "~/code/shop": { "agent": "codex", "agents": { "claude": { "mode": "plan" } } } },

  "agents": {
    // Defaults for new threads. Without them, an agent follows its own settings.
    // "claude": { "model": "opus", "effort": "high", "mode": "acceptEdits" },

    // A second profile of one agent, for another account or endpoint.
    // "work": { "adapter": "claude", "label": "Claude (work)", "env": { "CLAUDE_CONFIG_DIR": "/path/to/config" } },

    // Any agent that speaks the Agent Client Protocol.
    // "mine": { "adapter": "acp", "label": "Mine", "command": "my-agent", "args": ["--acp"] },
  },
}
`;

export function writeConfigSchema(paths: DataPaths): void {
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  const schema = { ...z.toJSONSchema(ConfigFile, { target: 'draft-7' }), allowTrailingCommas: true };
  writeFileSync(paths.configSchema, `${JSON.stringify(schema, null, 2)}\n`, { mode: 0o600 });
}

/** Writes the schema, and the commented file unless one exists. Returns whether it made that file. */
export function writeConfigTemplate(paths: DataPaths): boolean {
  writeConfigSchema(paths);
  if (existsSync(paths.config)) return false;
  writeFileSync(paths.config, CONFIG_TEMPLATE, { mode: 0o600, flag: 'wx' });
  return true;
}
