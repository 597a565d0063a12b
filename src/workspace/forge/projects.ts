// Works out which project on which forge a checkout or a link belongs to.
import { AfterturnError } from '../../protocol/errors.ts';
import { git, shownPath, splitNul, textOf } from '../git.ts';
import { runProgram } from '../program.ts';
import { lookUp, type Repository, remoteOf } from '../repository.ts';
import { runTool } from './api.ts';
import type { Numbered, Project } from './forge.ts';

/** How long a host that neither tool knows is not asked about again, unless the user asks. */
const UNKNOWN_HOST_MS = 10 * 60_000;
const PROJECT_PATH = /^(?!.*(^|\/)\.+(\/|$))[\w.-]+(\/[\w.-]+)+$/;
const LINK = /^https?:\/\/([\w.:-]+)\/(.+?)(\/-)?\/(pull|merge_requests|issues|work_items)\/(\d{1,9})(?:[/?#].*)?$/;

export type Link = Project & Numbered & { isIssue: boolean };

/** The shape of the link tells its forge. That is no reason to trust its host: see `kindOf`. */
export function parseLink(url: string): Link | undefined {
  const [, host, path = '', dash, what, number] = LINK.exec(url) ?? [];
  if (!host || !PROJECT_PATH.test(path)) return undefined;
  const kind = dash || what === 'merge_requests' ? 'gitlab' : 'github';
  const isIssue = what === 'issues' || what === 'work_items';
  return { kind, host: host.toLowerCase(), path, number: Number(number), isIssue };
}

/** Reads `https://host/owner/name.git`, `ssh://git@host:22/owner/name` and `git@host:owner/name`. */
export function parseRemote(url: string): { host: string; path: string; isSsh: boolean } | undefined {
  const whole = url.replace(/^([^/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/');
  const [, scheme = '', host, port = '', rest = ''] =
    /^(https?|ssh|git|git\+ssh):\/\/(?:[^/]*@)?(\w[\w.-]*)(:\d+)?\/(.+)$/.exec(whole) ?? [];
  const path = rest.replace(/(\.git)?\/?$/, '');
  if (!host || !PROJECT_PATH.test(path)) return undefined;
  const name = host.toLowerCase().replace(/^(www|ssh|altssh)\.(?=git(hub|lab)\.com$)/, '');
  return { host: scheme.startsWith('http') ? name + port : name, path, isSsh: scheme.endsWith('ssh') };
}

const hosts = new Map<string, { found: Promise<Omit<Project, 'path'> | undefined>; at: number }>();

/**
 * Only a host that the user has told a tool about is a forge. The tools send a token from the environment to whatever
 * host they are given, so a remote or a link must not be able to name one.
 */
export async function kindOf(host: string): Promise<Project['kind'] | undefined> {
  const isNamedBy = (variable: string) =>
    process.env[variable]?.replace(/^https?:\/\/|\/$/g, '').toLowerCase() === host;
  if (host === 'github.com' || isNamedBy('GH_HOST')) return 'github';
  if (host === 'gitlab.com' || isNamedBy('GITLAB_HOST')) return 'gitlab';
  for (const kind of ['github', 'gitlab'] as const)
    if ((await runTool(kind, ['auth', 'status', `--hostname=${host}`]).catch(() => undefined)) !== undefined)
      return kind;
  return undefined;
}

async function forgeAt(name: string, isSsh: boolean): Promise<Omit<Project, 'path'> | undefined> {
  const kind = await kindOf(name);
  if (kind || !isSsh) return kind && { kind, host: name };
  // The name may be an alias in the user's SSH config.
  const settings = await textOf(runProgram('ssh', ['-G', '--', name], { cwd: '/' })).catch(() => '');
  const host = parseRemote(`${/^hostname (\S+)/m.exec(settings)?.[1] ?? name}:a/b`)?.host;
  return host && host !== name ? forgeAt(host, false) : undefined;
}

async function projectAt(url: string, isFresh: boolean): Promise<Project | undefined> {
  const remote = parseRemote(url);
  if (!remote) return undefined;
  const { host, path, isSsh } = remote;
  const known = hosts.get(host);
  const isCurrent = known && ((await known.found) || (!isFresh && Date.now() - known.at < UNKNOWN_HOST_MS));
  if (!isCurrent) hosts.set(host, { found: forgeAt(host, isSsh), at: Date.now() });
  const forge = await hosts.get(host)?.found;
  return forge && { ...forge, path };
}

export interface Projects {
  /** The remote that the branch is pushed to. */
  remote: string;
  /** That remote's project. */
  source: Project;
  /** The projects in which its pull request can be, the most likely first. */
  targets: [string, ...string[]];
}

/** With `isFresh`, a host that was unknown is asked about again, because the user may have signed in since. */
export async function projectsOf(
  repository: Repository,
  branch?: string,
  isFresh = true,
): Promise<Projects | undefined> {
  const pattern = '^remote\\..*\\.(url|pushurl|gh-resolved|glab-resolved)$';
  const [remote, listed] = await Promise.all([
    remoteOf(repository, branch),
    git(['config', '-z', '--get-regexp', pattern], { cwd: repository.root, allow: [1] }),
  ]);
  const settings = new Map(splitNul(listed).map((entry) => shownPath(entry).split('\n') as [string, string]));
  async function projectOf(name: string, keys = ['url']): Promise<Project | undefined> {
    const urls = keys.flatMap((key) => settings.get(`remote.${name}.${key}`) ?? []);
    for (const url of urls) {
      const project = await projectAt(url, isFresh);
      if (project) return project;
    }
    // The address may be a short form that `insteadOf` expands.
    const expanded = urls.length ? await lookUp(repository, 'remote', 'get-url', '--', name) : undefined;
    return expanded && !urls.includes(expanded) ? projectAt(expanded, isFresh) : undefined;
  }
  const source = remote && (await projectOf(remote, ['pushurl', 'url']));
  if (!remote || !source) return undefined;

  const paths: string[] = [];
  // `gh repo set-default` stores "base" on the chosen remote, or else the path of a project.
  const [key = '', chosen] = [...settings].find(([name]) => name.endsWith('-resolved')) ?? [];
  if (chosen && PROJECT_PATH.test(chosen)) paths.push(chosen);
  for (const name of new Set([key.replace(/^remote\.|\.[^.]+$/g, ''), 'upstream', 'origin'])) {
    const project = await projectOf(name);
    if (project?.host === source.host) paths.push(project.path);
  }
  const [first = source.path, ...others] = new Set([...paths, source.path]);
  return { remote, source, targets: [first, ...others] };
}

export const noForge = (what: string) =>
  new AfterturnError(
    'git_failed',
    `${what} is not on a host that gh or glab is signed in to. Install gh for GitHub or glab for GitLab, and run \`gh auth login\` or \`glab auth login\`.`,
  );
