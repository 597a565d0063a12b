// A repository's command runs only after the user has approved its text. Giving that text in a call approves it.
import path from 'node:path';
import { contentsOf } from '../../agents/folder-contents.ts';
import type { Finding } from '../../protocol/agents.ts';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import {
  COMMAND_WARNING,
  type CommandName,
  PROJECT_COMMANDS,
  PROJECT_FILE,
  unapprovedCode,
} from '../../protocol/project-commands.ts';
import type { Store } from '../../store/store.ts';
import { projectCommand } from '../../workspace/project-file.ts';
import { findRepository, type Repository } from '../../workspace/repository.ts';
import { grantOf, type Named, review, withGrants } from '../trust/review.ts';
import { holdsFork } from '../worktrees/forks.ts';

/** The command is read at `root`. An approval holds for all checkouts that share `commonFolder`. */
export type Project = Pick<Repository, 'root' | 'commonFolder'>;

/** What a call says about a command: its text, `false` for none, or nothing for the project's own. */
export type GivenCommand = string | false | undefined;

interface Approved {
  command?: string;
  /** Refuses if a script that the command runs differs in this checkout from when it was approved. */
  checkScripts?(root: string): void;
}

/** Several stay approved, because branches can differ in a command. */
const MAX_APPROVED_TEXTS = 20;

/** A folder outside git is a project of its own. */
export function projectAt(cwd: string): Promise<Project> {
  return findRepository({ cwd }).catch((error: unknown) => {
    if (hasCode(error, 'git_off')) return { root: cwd, commonFolder: cwd };
    throw error;
  });
}

export function isApproved(store: Store, project: Project, name: CommandName, command: string): boolean {
  return approvedTexts(store, project, name).includes(command);
}

/** The same text runs other code in a fork's pull request, so that worktree has approvals of its own. */
const scopeOf = (store: Store, { root, commonFolder }: Project) => (holdsFork(store, root) ? root : commonFolder);

const approvedTexts = (store: Store, project: Project, name: CommandName) =>
  [store.getMeta(`${name}:${scopeOf(store, project)}`) ?? []].flat();

/** The command to run, if any. Rejects if that is the project's own and the user has not approved it. */
export async function approvedCommand(store: Store, project: Project, name: CommandName, given: GivenCommand) {
  return approve(store, project, name, given, given === false ? undefined : await projectCommand(project.root, name));
}

/** For a command that the user has typed: if the project has the same one, that needs no further approval. */
export async function approveTyped(store: Store, cwd: string, name: CommandName, command: string): Promise<void> {
  approve(store, await projectAt(cwd), name, command, command);
}

/** Like `approvedCommand`, for a caller that has read or detected the project's `own` command itself. */
export function approve(
  store: Store,
  project: Project,
  name: CommandName,
  given: GivenCommand,
  own?: string,
): Approved {
  if (given === false) return {};
  if (!own || (given && given !== own)) return { command: given };
  if (given) {
    const others = approvedTexts(store, project, name).filter((text) => text !== own);
    store.setMeta(`${name}:${scopeOf(store, project)}`, [...others, own].slice(-MAX_APPROVED_TEXTS));
  } else if (!isApproved(store, project, name, own)) throw refusal(project, name, own, []);

  const checkScripts = (root: string) => {
    const key = `${name}-scripts:${scopeOf(store, project)}` as const;
    // Format 1 kept only the command's text.
    const grants = store.getMeta(key) ?? scriptsOf(own, project, project.root).map(grantOf);
    const scripts = scriptsOf(own, project, root);
    const changed = given ? [] : review(scripts, grants).filter(({ trusted }) => !trusted);
    if (changed.length) throw refusal(project, name, own, changed);
    store.setMeta(key, withGrants(grants, scripts.map(grantOf)));
  };
  return { command: own, checkScripts };
}

/** They are read in `root` and named by their paths in the project's folder, since a refused worktree is removed. */
function scriptsOf(command: string, project: Project, root: string): Named[] {
  return contentsOf([{ path: path.join(root, PROJECT_FILE), what: '', value: command }], root)
    .slice(1)
    .map((script) => {
      const name = path.relative(root, script.path);
      return { ...script, name, path: path.join(project.root, name) };
    });
}

export function refusal({ root }: Project, name: CommandName, command: string, changed: Finding[]): AfterturnError {
  const file = path.join(root, PROJECT_FILE);
  const names = changed.map(({ path }) => path).join(', ');
  const change = names && `What it runs has changed: ${names}. `;
  const next = `Give that as the ${name} command to approve it, or go without.`;
  const message = `${file} asks to run this ${PROJECT_COMMANDS[name].when}: ${command}\n${change}${COMMAND_WARNING} ${next}`;
  return new AfterturnError(unapprovedCode(name), message, [{ path: file, what: command }, ...changed]);
}
