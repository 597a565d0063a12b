// Codex's clients tell the user that "don't ask again" covers this command or these files until the client closes. An
// agent's own rule can be wider and permanent, so the choice is kept here instead, while the client is connected.
import type { Request } from '../protocol/records.ts';

export class SessionGrants {
  readonly #granted = new Set<string>();

  add(threadId: string, request: Request): void {
    for (const key of keysOf(threadId, request)) this.#granted.add(key);
  }

  covers(threadId: string, request: Request): boolean {
    const keys = keysOf(threadId, request);
    return keys.length > 0 && keys.every((key) => this.#granted.has(key));
  }
}

/** A command's title is part of the key, because it says what else is requested, such as leaving the sandbox. */
function keysOf(threadId: string, request: Request): string[] {
  if (request.kind !== 'approval') return [];
  const { command, title, diffs = [] } = request;
  const subjects = command ? [[title, command]] : diffs.map(({ path }) => [path]);
  return subjects.map((subject) => JSON.stringify([threadId, ...subject]));
}
