// Claude loads settings and skills again when their files change. Only what was there at its start has been trusted.
import type { AgentContext } from '../adapter.ts';
import { contentsOf } from '../folder-contents.ts';
import { inspectFolder } from './folder.ts';

export class ConfigGuard {
  readonly #context: AgentContext;
  #atStart = new Set<string>();
  /** A change was kept from Claude. The daemon sends no message until it is trusted, and a new process then loads it. */
  heldBack = false;

  constructor(context: AgentContext) {
    this.#context = context;
  }

  starting(): void {
    this.#atStart = new Set(this.#contents());
    this.heldBack = false;
  }

  mayReload(): boolean {
    const isKnown = this.#contents().every((content) => this.#atStart.has(content));
    this.heldBack ||= !isKnown;
    return isKnown;
  }

  #contents(): string[] {
    const { cwd, launch, stateFolder } = this.#context;
    return contentsOf(inspectFolder(cwd, launch, stateFolder), cwd).map(({ path, text }) => `${path}\0${text}`);
  }
}
