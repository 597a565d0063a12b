// Claude reloads settings and skills when their files change, but only the content at its start has been trusted.
import type { AgentContext } from '../adapter.ts';
import { contentsOf } from '../folder-contents.ts';
import { inspectFolder } from './folder.ts';

export class ConfigGuard {
  readonly #context: AgentContext;
  #atStart = new Set<string>();
  /** True once a reload was blocked. After the user trusts the change, the next message restarts Claude to load it. */
  hasBlockedReload = false;

  constructor(context: AgentContext) {
    this.#context = context;
  }

  starting(): void {
    this.#atStart = new Set(this.#contents());
    this.hasBlockedReload = false;
  }

  mayReload(): boolean {
    const isKnown = this.#contents().every((content) => this.#atStart.has(content));
    this.hasBlockedReload ||= !isKnown;
    return isKnown;
  }

  #contents(): string[] {
    const { cwd, launch, stateFolder } = this.#context;
    return contentsOf(inspectFolder(cwd, launch, stateFolder), cwd).map(({ path, text }) => `${path}\0${text}`);
  }
}
