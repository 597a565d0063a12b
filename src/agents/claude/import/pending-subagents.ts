// The subagents whose transcripts are not imported yet. Each is returned only once.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileBeside, type SubagentFile, subagentsOf } from './files.ts';

export class PendingSubagents {
  readonly #file: string;
  readonly #sessions = new Set<string>();
  readonly #takenBeside = new Set<string>();
  readonly #byId = new Map<string, SubagentFile>();
  readonly #idsByOrigin = new Map<string, string>();

  constructor(sessionFile: string) {
    this.#file = sessionFile;
  }

  /** A fork has no copy of the subagents, so those of the sessions that it came from are needed too. */
  async addFromSession(sessionId: string): Promise<void> {
    if (this.#sessions.has(sessionId)) return;
    this.#sessions.add(sessionId);
    for (const found of await subagentsOf(fileBeside(this.#file, sessionId))) {
      if (!this.#byId.has(found.id)) this.#byId.set(found.id, found);
      if (found.startedBy) this.#idsByOrigin.set(found.startedBy, found.id);
    }
  }

  take(id = ''): SubagentFile | undefined {
    const found = this.#byId.get(id);
    this.#byId.delete(id);
    return found;
  }

  /** Claude 2.0 kept each subagent's file in the same folder as the session files. */
  takeBeside(id: string): SubagentFile | undefined {
    const file = fileBeside(this.#file, `agent-${id}`);
    if (this.#takenBeside.has(id) || !existsSync(file)) return undefined;
    this.#takenBeside.add(id);
    return { id, file };
  }

  takeStartedBy(id = ''): SubagentFile | undefined {
    return this.take(this.#idsByOrigin.get(id));
  }

  takeOfWorkflow(runId: string): SubagentFile[] {
    const members = [...this.#byId.values()].filter(({ file }) => path.basename(path.dirname(file)) === runId);
    return members.flatMap(({ id }) => this.take(id) ?? []);
  }
}
