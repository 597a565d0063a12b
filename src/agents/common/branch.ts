/**
 * Finds the entries that lead to a session's last entry. Rewinding in the agent's terminal leaves abandoned branches in
 * the file. An entry whose parent is missing follows the previous entry, so a damaged line loses only itself.
 */
export class LastBranch {
  readonly #parents = new Map<string, string | undefined>();
  #last?: string;

  add(id: string, parentId: string | null | undefined): void {
    if (this.#parents.has(id)) return;
    const known = parentId && this.#parents.has(parentId) ? parentId : this.#last;
    this.#parents.set(id, parentId === null ? undefined : known);
    this.#last = id;
  }

  ids(): Set<string> {
    const ids = new Set<string>();
    for (let id = this.#last; id; id = this.#parents.get(id)) ids.add(id);
    return ids;
  }
}
