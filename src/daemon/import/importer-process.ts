// The daemon's handle on the process that reads one agent's sessions.
import { type ChildProcess, fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { on } from 'node:events';
import type { Launch } from '../../protocol/events.ts';
import type {
  FoundSession,
  ImportedEvent,
  ImporterAnswer,
  ImporterRequest,
  ReadOutcome,
  SessionRead,
} from '../../protocol/imports.ts';
import { builtFile, SMALL_HEAP } from '../../system/build.ts';
import { nodePath } from '../../system/node-path.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import type { DataPaths } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process-tree.ts';

const DEFAULT_SILENCE_TIMEOUT_MS = 5 * 60_000;

export class ImporterProcess {
  readonly #launch: Launch;
  readonly #silenceMs: number;
  readonly #child: ChildProcess;
  readonly #answers: AsyncIterator<ImporterAnswer[]>;
  readonly #ended: Promise<unknown>;

  constructor(launch: Launch, paths: DataPaths, silenceMs = DEFAULT_SILENCE_TIMEOUT_MS) {
    const instance = randomBytes(6).toString('hex');
    this.#launch = launch;
    this.#silenceMs = silenceMs;
    this.#child = fork(builtFile('importer.js'), [instance, paths.folder], {
      cwd: paths.folder,
      env: { ...launch.env, [OWNER_VARIABLE]: instance },
      execPath: nodePath(),
      execArgv: SMALL_HEAP,
      // Detached, so that a Ctrl-C for the daemon does not kill it before it has ended its agent.
      detached: process.platform !== 'win32',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#answers = on(this.#child, 'message', { close: ['exit'] });
    this.#ended = new Promise((resolve) =>
      this.#child.on('error', resolve).on('exit', (code) => resolve(code === 0 || new ProcessTree(instance).end())),
    );
  }

  async list(): Promise<FoundSession[]> {
    this.#send({ type: 'list', launch: this.#launch });
    const answer = await this.#next();
    return answer.type === 'sessions' ? answer.sessions : [];
  }

  /** If `store` throws, the process cannot be used again. */
  async read(wanted: SessionRead, store: (events: ImportedEvent[], fraction: number) => void): Promise<ReadOutcome> {
    this.#send({ type: 'read', launch: this.#launch, ...wanted });
    for (;;) {
      const answer = await this.#next();
      if (answer.type === 'read') return answer;
      if (answer.type === 'events') store(answer.events, answer.fraction);
      this.#send({ type: 'more' });
    }
  }

  async close(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect();
    await this.#ended;
  }

  #send(request: ImporterRequest): void {
    // A failure to send is ignored, because `#next` reports that the process has ended.
    this.#child.send(request, () => {});
  }

  async #next(): Promise<ImporterAnswer> {
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), this.#silenceMs);
    const { value } = await this.#answers.next().finally(() => clearTimeout(timer));
    const answer: ImporterAnswer | undefined = value?.[0];
    if (!answer) {
      const fate = this.#child.killed ? `was silent for ${this.#silenceMs / 1000} s` : 'ended';
      throw new Error(`The process that read the session ${fate}. See \`afterturn daemon logs\`.`);
    }
    if (answer.type === 'failed') throw new Error(answer.message);
    return answer;
  }
}
