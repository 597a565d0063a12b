// Chooses the command that Run starts, and checks that the user has approved it.
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { detect } from 'package-manager-detector/detect';
import { AfterturnError } from '../../protocol/errors.ts';
import { COMMAND_WARNING, PROJECT_FILE } from '../../protocol/project-commands.ts';
import type { Store } from '../../store/store.ts';
import { tryOr } from '../../system/try-or.ts';
import type { Head } from '../../thread/state.ts';
import { projectCommand } from '../../workspace/project-file.ts';
import { approve, isApproved, type Project, projectAt } from '../commands/approval.ts';
import { requireFolder } from '../folders/folders.ts';

const SCRIPT_NAMES = ['dev', 'start', 'serve'];
const MAX_PACKAGE_BYTES = 1024 * 1024;
const MAX_APPROVED_SCRIPTS = 100;

export interface RunCommand {
  command: string;
  project: Project;
  /** The folder in which it runs. */
  cwd: string;
  /** The scripts of that folder's package.json. */
  scripts: Record<string, string>;
  /** The file that names it. A command that the user typed has none. */
  file?: string;
}

/** The project's command. Without one in `.afterturn.json`, it is a script of the thread's folder or the checkout's top. */
export async function ownCommand(cwd: string): Promise<RunCommand | undefined> {
  const project = await projectAt(cwd);
  const { root } = project;
  const command = await projectCommand(root, 'run');
  if (command)
    return { command, project, cwd: root, scripts: await scriptsIn(root), file: path.join(root, PROJECT_FILE) };
  for (const folder of new Set([cwd, root])) {
    const scripts = await scriptsIn(folder);
    const name = SCRIPT_NAMES.find((known) => scripts[known]);
    if (!name) continue;
    const manager = (await detect({ cwd: folder, stopDir: root }))?.name ?? 'npm';
    const command = `${manager} ${manager === 'deno' ? 'task' : 'run'} ${name}`;
    return { command, project, cwd: folder, scripts, file: path.join(folder, 'package.json') };
  }
  return undefined;
}

/** `earlier` is what the user typed for this thread before. It comes before a detected script, but after the project file. */
async function chooseCommand(cwd: string, given?: string, earlier?: string): Promise<RunCommand> {
  // A broken project file must not keep a typed command from running.
  const own = await ownCommand(cwd).catch((error: unknown) => (given ? undefined : Promise.reject(error)));
  const typed = given ?? (own?.file?.endsWith(PROJECT_FILE) ? undefined : earlier);
  if (own && (!typed || typed === own.command)) return own;
  if (typed) return { command: typed, project: await projectAt(cwd), cwd, scripts: await scriptsIn(cwd) };
  throw new AfterturnError(
    'invalid_input',
    `This project has no run command, and no "dev", "start" or "serve" script. Give a command, or add {"run": "…"} to ${PROJECT_FILE}.`,
    undefined,
    ['command'],
  );
}

/** The command that starting the thread's server would run. A restart keeps a command that the user typed. */
export function commandToStart(head: Head, { command, restart }: { command?: string; restart?: boolean }) {
  const earlier = head.devServer?.given;
  return chooseCommand(requireFolder(head), command ?? (restart ? earlier : undefined), earlier);
}

export function recordApproval(store: Store, run: RunCommand): void {
  if (run.file) approve(store, run.project, 'run', run.command, run.command);
  const approved = new Set([...approvedScripts(store, run), ...scriptsRunBy(run).map(digestOf)]);
  store.setMeta(`run-package:${run.project.commonFolder}`, [...approved].slice(-MAX_APPROVED_SCRIPTS));
}

/** `npm run dev` only names a command, so the text of that script needs approval too. */
export function requireApproval(store: Store, run: RunCommand): void {
  const packageFile = path.join(run.cwd, 'package.json');
  const approved = approvedScripts(store, run);
  const scripts = scriptsRunBy(run).filter((script) => !approved.includes(digestOf(script)));
  if (!scripts.length && (!run.file || isApproved(store, run.project, 'run', run.command))) return;
  const { file = packageFile, command } = run;
  const lines = [
    `${file} asks to run this to start the dev server: ${command}`,
    ...scripts,
    `${COMMAND_WARNING} Give that as the run command to approve it.`,
  ];
  const findings = [{ path: file, what: command }, ...scripts.map((what) => ({ path: packageFile, what }))];
  throw new AfterturnError('command_unapproved', lines.join('\n'), findings);
}

const approvedScripts = (store: Store, { project }: RunCommand) =>
  store.getMeta(`run-package:${project.commonFolder}`) ?? [];

const digestOf = (text: string) => createHash('sha256').update(text).digest('base64url');

/** Describes each script that the command may run, directly, through another script, or as a `pre` or `post` hook. */
function scriptsRunBy({ command, scripts }: RunCommand): string[] {
  const texts = new Set([command]);
  const names = new Set<string>();
  for (const text of texts) {
    const words: string[] = text.match(/[\w:.*-]+/g) ?? [];
    const isNamed = (name: string) =>
      words.some(
        (word) =>
          word === name ||
          (word.includes('*') && name.startsWith(word.replace(/^npm:|\*.*/g, ''))) ||
          word === `npm:${name}`,
      );
    for (const [name, script] of Object.entries(scripts)) {
      if (!isNamed(name) && !isNamed(name.replace(/^(pre|post)/, ''))) continue;
      names.add(name);
      texts.add(script);
    }
  }
  return [...names].map((name) => `Script "${name}": ${scripts[name]}`);
}

async function scriptsIn(folder: string): Promise<Record<string, string>> {
  const file = path.join(folder, 'package.json');
  const stats = await fs.stat(file).catch(() => undefined);
  if (!stats?.isFile()) return {};
  if (stats.size > MAX_PACKAGE_BYTES) throw new AfterturnError('too_large', `${file} is larger than 1 MiB.`);
  const text = new TextDecoder().decode(await fs.readFile(file));
  const entries: [string, unknown][] = tryOr(() => Object.entries(JSON.parse(text).scripts ?? {}), []);
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}
