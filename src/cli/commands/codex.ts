import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { CODEX } from '../../agents/codex/facts.ts';
import type { Located } from '../../agents/discovery.ts';
import type { Client } from '../../client/client.ts';
import type { ServerOptions } from '../../codex-server/connection.ts';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/records.ts';
import { builtFile } from '../../system/build.ts';
import { nodePath } from '../../system/node-path.ts';
import { dataPaths, typedPath } from '../../system/paths.ts';
import { daemon, withRetries } from '../daemon.ts';
import { exitOnceWritten } from '../exit.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { withSettings } from '../options.ts';
import { shellWord } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

/** How long to wait for an unreachable daemon to come back, as after a restart, before starting a new one. */
const RETURN_MS = 5000;
const PERMISSION_FLAG = /^(-[sa]|--(sandbox|ask-for-approval|approve-for-me|yolo|dangerously-bypass-approvals))/;

interface CodexOptions extends JsonOption {
  agent?: string;
  /** Codex's own program. */
  codex?: string;
}

const wrapperFolder = () => path.join(dataPaths().folder, 'codex');

export function define(program: Command): void {
  const group = addGroup(program, 'codex', "use any agent from Codex's terminal UI, Desktop or IDE extension");
  const withCodex = (command: Command, agent: string) =>
    command.option('--agent <name>', agent).option('--codex <path>', "Codex's own program (default: the one on PATH)");
  const terminalUi = add(group, 'open', "open Codex's terminal UI (the default)", open, {
    isDefault: true,
  })
    .argument('[words...]', 'arguments for Codex, such as `resume --last`')
    .option('--trust', 'trust the folder without asking')
    .allowUnknownOption();
  withSettings(withCodex(terminalUi, 'the agent to start with; /model switches to another'));
  group.addHelpText('after', () => `\n${terminalUi.helpInformation().replace(/\nGlobal Options.*/s, '')}`);
  const command = add(group, 'setup', 'write a `codex` wrapper for Desktop and the IDE extension', setup);
  withCodex(command, 'run every new thread on this agent');
  withCodex(add(group, 'stand-in [words...]', 'the command that the wrapper runs', wrapper, { hidden: true }), '');
}

async function serverOptions({ agent }: CodexOptions, settings?: Settings): Promise<ServerOptions> {
  const client = await daemon();
  const call: Client['call'] = (...args) =>
    withRetries(() => client.call(...args), RETURN_MS).catch(async (error: unknown) => {
      if (!hasCode(error, 'daemon_unavailable')) throw error;
      await daemon();
      return client.call(...args);
    });
  // This call is made only to check the agent's name. Its error lists the valid names.
  if (agent) await call('getTrust', { agent, cwd: dataPaths().folder });
  return { client, call, agent, settings, cwd: process.cwd(), attachmentsFolder: dataPaths().attachments };
}

/** Finds the real Codex, and hides the wrapper so that neither we nor a new daemon mistake it for Codex. */
async function locateCodex({ codex }: CodexOptions): Promise<Located> {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  process.env.PATH = folders.filter((folder) => path.resolve(folder) !== wrapperFolder()).join(path.delimiter);
  delete process.env.CODEX_CLI_PATH;
  const { locate } = await import('../../agents/discovery.ts');
  return locate(CODEX, { adapter: '', command: codex, args: [], env: process.env as Record<string, string> });
}

function refuseWindows(): void {
  if (process.platform === 'win32')
    throw new AfterturnError('unsupported', "Codex's clients reach Afterturn through a unix socket. Use it in WSL.");
}

/** Expands a short thread id, because Codex accepts only a whole id or a title. */
async function withWholeId(words: string[]): Promise<string[]> {
  const [verb = '', name = ''] = words;
  const isOurs = /^(resume|fork)$/.test(verb) && /^(last|[\da-f-]{4,})$/i.test(name);
  return isOurs ? words.with(1, (await namedThread(name)).threadId) : words;
}

async function open(words: string[], options: CodexOptions & TrustOptions & Settings): Promise<void> {
  refuseWindows();
  const { OWN_PERMISSIONS } = await import('../../codex-server/calls/models.ts');
  const { serveClient } = await import('../../codex-server/router.ts');
  const { privateSocket, runInForeground } = await import('../../codex-server/programs.ts');
  const { listen } = await import('../../codex-server/transports.ts');
  if (words.some((word) => PERMISSION_FLAG.test(word))) throw new AfterturnError('unsupported', OWN_PERMISSIONS);
  const codex = await locateCodex(options);
  const { model, effort, mode } = options;
  const server = await serverOptions(options, { model, effort, mode });
  const { cwd, agent } = server;
  // Trust is checked here because Codex's screen cannot ask for it. The daemon checks again at the first message.
  await withTrust(server.client, { cwd }, options, async () => {
    const { trusted, findings } = await server.call('getTrust', { cwd, agent });
    const open = findings.filter((finding) => !finding.trusted);
    if (!trusted) throw new AfterturnError('folder_untrusted', `${cwd} is not trusted.`, open);
  });
  const named = await withWholeId(words);
  const socket = privateSocket();
  await listen(socket, (transport) => serveClient(server, transport));
  const code = await runInForeground(codex, ['--remote', `unix://${socket}`, ...named]);
  // Codex's own exit message suggests reconnecting to our socket, which closes when this process ends.
  if (code === 0) note('Agents keep working. To come back, run `afterturn codex resume`, not `codex --remote`.');
  await exitOnceWritten(code);
}

async function wrapper(words: string[], options: CodexOptions): Promise<void> {
  const codex = await locateCodex(options).catch((error: unknown) => {
    if (options.codex) throw error;
    return undefined;
  });
  const { runWrapper } = await import('../../codex-server/wrapper.ts');
  await exitOnceWritten(await runWrapper(words, codex, () => serverOptions(options)));
}

async function setup(options: CodexOptions): Promise<void> {
  refuseWindows();
  const { agent } = options;
  const named = options.codex && (await locateCodex({ codex: typedPath(options.codex) })).path;
  const realCodex = named ?? (await locateCodex({}).catch(() => undefined))?.path;
  if (agent) await serverOptions(options);
  const folder = wrapperFolder();
  const file = path.join(folder, 'codex');
  const flags = [...(agent ? ['--agent', agent] : []), ...(named ? ['--codex', named] : [])];
  const command = [nodePath(), builtFile('afterturn.js'), 'codex', 'stand-in', ...flags].map(shellWord).join(' ');
  const script = `#!/bin/sh\nexport AFTERTURN_HOME=${shellWord(dataPaths().folder)}\nexec ${command} -- "$@"\n`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(file, script, { mode: 0o700 });
  const local = process.platform === 'darwin' ? 'launchctl setenv CODEX_CLI_PATH ' : 'export CODEX_CLI_PATH=';
  report(
    options,
    { standIn: file, agent, codex: realCodex },
    `Wrote the wrapper ${file}. None of Codex's files was changed.`,
    realCodex
      ? `Codex's own account, settings and threads are served by ${realCodex}.`
      : "Codex was not found, so only Afterturn's threads are served. Name it with --codex PATH.",
    '',
    'Codex Desktop on this machine: quit it, run this, and start it again.',
    `  ${local}${shellWord(file)}`,
    "Codex Desktop over SSH to this machine: add this to your login shell's profile here, and end any app-server that runs.",
    `  export CODEX_INSTALL_DIR=${shellWord(folder)}`,
    "The IDE extension: add this to the editor's settings, and reload it.",
    `  "chatgpt.cliExecutable": ${JSON.stringify(file)}`,
    '',
    agent
      ? `Every new thread runs on ${agent}, whichever of OpenAI's models the picker shows. Run this without --agent to undo that.`
      : 'Choose an agent in the model picker. If Desktop hides it there, run `afterturn codex setup --agent NAME`: every new thread then runs on that agent.',
  );
}
