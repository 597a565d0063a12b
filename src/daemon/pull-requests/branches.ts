// Finds out which branch on which forge a folder has checked out. Git runs only when its files have changed.
import { statSync } from 'node:fs';
import path from 'node:path';
import { type Projects, projectsOf } from '../../workspace/forge/projects.ts';
import { headOf } from '../../workspace/head.ts';
import { commitOf, findRepository, lookUp, type Repository } from '../../workspace/repository.ts';

const MAX_REMEMBERED_FOLDERS = 500;
/** A folder without a forge is looked at again after this long, because the user may have signed in to its host. */
const NO_FORGE_MS = 10 * 60_000;

export interface Branch extends Projects {
  repository: Repository;
  name: string;
  /** The commit that was pushed or fetched last. */
  pushed?: string;
  /** It has been pushed, and is not the main branch. */
  mayHavePullRequest: boolean;
}

interface Known {
  branch?: Branch;
  files: string[];
  stamp: string;
  at: number;
}

const stampOf = (files: string[]) =>
  files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0).join();

export class Branches {
  readonly #known = new Map<string, Known>();

  /** Returns the same object for as long as nothing has changed. */
  async at(cwd: string, isFresh = false): Promise<Branch | undefined> {
    const known = isFresh ? undefined : this.#known.get(cwd);
    const isRecent = known && (known.branch || Date.now() - known.at < NO_FORGE_MS);
    if (isRecent && stampOf(known.files) === known.stamp) return known.branch;

    const repository = await findRepository({ cwd });
    const inCommon = (name: string) => path.join(repository.commonFolder, name);
    const files = [path.join(repository.gitFolder, 'HEAD'), ...['config', 'packed-refs', 'reftable'].map(inCommon)];
    // Each stamp is taken before git reads those files, so that no change in between is missed.
    const stamps = [stampOf(files)];
    const name = (await headOf({ cwd }))?.branch;
    const projects = await projectsOf(repository, name, isFresh);
    let branch: Branch | undefined;
    if (name && projects) {
      const pushedRef = `refs/remotes/${projects.remote}/${name}`;
      files.push(inCommon(pushedRef));
      stamps.push(stampOf(files.slice(-1)));
      branch = { ...projects, repository, name, ...(await pushStateOf(repository, name, projects)) };
    }
    if (this.#known.size >= MAX_REMEMBERED_FOLDERS) this.#known.clear();
    this.#known.set(cwd, { branch, files, stamp: stamps.join(), at: Date.now() });
    return branch;
  }
}

async function pushStateOf(repository: Repository, name: string, { remote, targets }: Projects) {
  const [pushed, tracks, main] = await Promise.all([
    commitOf(repository, `refs/remotes/${remote}/${name}`),
    lookUp(repository, 'config', '--get', `branch.${name}.merge`),
    lookUp(repository, 'symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`),
  ]);
  const isMain = main ? main === `refs/remotes/${remote}/${name}` : name === 'main' || name === 'master';
  // A fork's main branch can be proposed to the project that it is a fork of.
  return {
    pushed,
    mayHavePullRequest: (!!pushed || tracks === `refs/heads/${name}`) && (!isMain || targets.length > 1),
  };
}
