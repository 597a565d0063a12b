// Finds which of the runner's processes hold the machine's listening sockets.
import type { RunnerAddress } from '../../store/store.ts';
import { heldBy, type Listener, listListeners, networkOf } from '../../system/listeners.ts';
import { commandOf, exists, identity, type ProcessEntry } from '../../system/process-table.ts';
import { ProcessTree } from '../../system/process-tree.ts';

const MAX_ANCESTORS = 32;

export interface HeldSocket extends Listener {
  /** The parts of the holder's owner mark that follow the runner's own. */
  mark: string[];
  /** The holder's ancestors under the agent or terminal, and last the holder itself. */
  processes: { id: string; pid: number; command: string }[];
  /** The command that started it has ended, as after `nohup server &`. */
  isDetached: boolean;
  /** It is in a sandbox's own network, so nothing outside can reach it. */
  isIsolated?: boolean;
}

/** Processes are listed only when a socket appears that was not there before. */
export class Sockets {
  #known = new Map<string, HeldSocket | undefined>();

  async read(runner: RunnerAddress, withSandboxes: boolean): Promise<{ all: Listener[]; held: HeldSocket[] }> {
    const all = await listListeners();
    // When an ancestor has ended, the holder may have become detached.
    for (const [id, socket] of this.#known)
      if (socket?.processes.some(({ pid }) => !exists(pid))) this.#known.delete(id);
    const fresh = all.filter(({ id }) => !this.#known.has(id));
    const members = fresh.length || withSandboxes ? await new ProcessTree(runner.instance).look() : [];
    const found = await holders(runner, members, fresh);
    this.#known = new Map(all.map(({ id }) => [id, this.#known.get(id) ?? found.get(id)]));
    const held = [...this.#known.values()].flatMap((socket) => socket ?? []);
    return { all, held: withSandboxes ? [...held, ...(await inSandboxes(runner, members))] : held };
  }
}

async function holders(runner: RunnerAddress, members: ProcessEntry[], listeners: Listener[]) {
  const found = new Map<string, HeldSocket>();
  for (const member of listeners.length ? members : []) {
    for (const listener of await heldBy(member.pid, listeners))
      if (!found.has(listener.id))
        found.set(listener.id, { ...listener, ...(await originOf(runner, members, member)) });
  }
  return found;
}

async function inSandboxes(runner: RunnerAddress, members: ProcessEntry[]): Promise<HeldSocket[]> {
  const seen = new Set(['', await networkOf('self')]);
  const listeners: Listener[] = [];
  for (const { pid } of members) {
    const network = await networkOf(pid);
    if (!seen.has(network)) listeners.push(...(await listListeners(pid)));
    seen.add(network);
  }
  return [...(await holders(runner, members, listeners)).values()].map((socket) => ({ ...socket, isIsolated: true }));
}

async function originOf(runner: RunnerAddress, members: ProcessEntry[], holder: ProcessEntry) {
  const memberWith = (pid: number) => members.find((entry) => entry.pid === pid && pid !== runner.pid);
  const line: ProcessEntry[] = [];
  for (
    let entry: ProcessEntry | undefined = holder;
    entry && line.length < MAX_ANCESTORS;
    entry = memberWith(entry.parent)
  )
    line.unshift(entry);
  const isDetached = line[0]?.parent !== runner.pid;
  // A process can lose its mark, by setting its title or by starting with an empty environment.
  const owner = line.findLast(({ owner }) => owner)?.owner ?? memberWith(holder.group)?.owner ?? '';
  const described = (isDetached ? line : line.slice(1)).map(async (entry) => ({
    id: identity(entry),
    pid: entry.pid,
    command: await commandOf(entry.pid),
  }));
  return {
    mark: owner.slice(runner.instance.length + 1).split('/'),
    processes: await Promise.all(described),
    isDetached,
  };
}
