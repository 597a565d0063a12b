// What a worktree still needs before it can run, and the calls that give it that.
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Readiness } from '../../protocol/worktrees.ts';
import { isPreparing } from '../../thread/checkout.ts';
import { type Places, planDependencies } from '../../workspace/dependencies/clone.ts';
import { projectCommand } from '../../workspace/project-file.ts';
import { findRepository } from '../../workspace/repository.ts';
import { includeFiles, uncopiedFiles } from '../../workspace/worktree-includes.ts';
import { approve, isApproved } from '../commands/approval.ts';
import { requireFolder } from '../folders/folders.ts';
import type { Parts } from './parts.ts';
import { installsDependencies } from './setups.ts';

const MAX_LISTED_FILES = 100;

/** The fields with which a worktree that was just checked out begins. Give them to `Setups.start` if it `isPreparing`. */
export async function preparationOf(
  places: Places,
  command?: string,
): Promise<Pick<Worktree, 'setup' | 'dependencies'>> {
  const planned = installsDependencies(command) ? undefined : planDependencies(places);
  const dependencies = await planned?.catch((error) => ({ status: 'missing', reason: messageOf(error) }) as const);
  return { setup: command ? { command, status: 'running' } : undefined, dependencies };
}

function worktreeOf({ engine }: Parts, threadId: string): Worktree {
  const { head } = engine.state(threadId);
  if (!head.worktree) throw new AfterturnError('not_found', 'This thread has no worktree of its own.');
  requireFolder(head);
  return head.worktree;
}

export async function getReadiness(parts: Parts, threadId: string): Promise<Readiness> {
  const { root, project } = worktreeOf(parts, threadId);
  const names = await uncopiedFiles((await findRepository({ cwd: project })).root, root);
  const { setup, dependencies } = worktreeOf(parts, threadId);
  const uncopied = names.slice(0, MAX_LISTED_FILES);
  return { setup, dependencies, uncopied, unlisted: names.length - uncopied.length };
}

/** The files that the user had copied, which are copied again when the worktree comes back. */
export const includedFor = ({ workspaces }: Parts, threadId: string) =>
  workspaces.notes.get<string[]>(threadId, 'included') ?? [];

export async function copyIgnored(parts: Parts, threadId: string, { paths, always }: Input<'copyIgnoredFiles'>) {
  const { root, project } = worktreeOf(parts, threadId);
  const from = (await findRepository({ cwd: project })).root;
  await parts.gate.inOrder(threadId, async () => {
    const offered = await uncopiedFiles(from, root);
    const names = paths.map((given) => {
      const name = offered.find((each) => each === given || each === `${given}/`);
      if (name) return name;
      const problem = `${given} is not an ignored file of the project that the worktree lacks.`;
      throw new AfterturnError('invalid_input', `${problem} \`afterturn setup\` lists those.`);
    });
    await includeFiles(from, root, names, always);
    parts.workspaces.notes.set(threadId, 'included', [...new Set([...includedFor(parts, threadId), ...names])]);
  });
  return getReadiness(parts, threadId);
}

export function runSetup(parts: Parts, threadId: string, given?: string) {
  const { store, engine, setups } = parts;
  return parts.gate.inOrder(threadId, async () => {
    const { root, project, setup: last, isFromFork } = worktreeOf(parts, threadId);
    const repository = await findRepository({ cwd: isFromFork ? root : project });
    const own = await projectCommand(repository.root, 'setup');
    // The project's own command is read again, since the user may have corrected it.
    const typed = last && !isApproved(store, repository, 'setup', last.command) ? last.command : undefined;
    const { command, checkScripts } = approve(store, repository, 'setup', given ?? typed, own);
    const worktree = worktreeOf(parts, threadId);
    if (isPreparing(worktree))
      throw new AfterturnError('session_busy', 'The worktree is still being set up. Wait for that, or stop it.');
    if (!command) {
      const example = worktree.dependencies?.install;
      const next = example ? `Give one, such as \`${example}\`.` : 'Give one.';
      throw new AfterturnError('invalid_input', `The project has no setup command. ${next}`);
    }
    checkScripts?.(root);
    const setup = { command, status: 'running' } as const;
    setups.expect(threadId);
    engine.act(threadId, { type: 'worktreeChanged', patch: { setup } });
    setups.start(threadId, command, worktree);
    return setup;
  });
}
