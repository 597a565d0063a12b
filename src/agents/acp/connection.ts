// One thread's ACP agent: its process, its session, and the commands for it.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Decided, OutgoingMessage } from '../../protocol/events.ts';
import type { Failure, Settings } from '../../protocol/records.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { type AgentContext, AgentFailure, type Connection } from '../adapter.ts';
import { contentOf } from '../common/attachments.ts';
import { contextLost } from '../common/notice.ts';
import { addNotice, type Fields, type Surroundings, string } from './frames.ts';
import { type Offer, shakeHands, unlessStuck } from './handshake.ts';
import { type Program, prepare } from './launch.ts';
import { failureOf, reasonIn } from './outcome.ts';
import type { Preset } from './presets.ts';
import { settingsSetter } from './settings.ts';
import { Translator } from './translator.ts';
import { openWire, type Wire } from './wire.ts';

/** A first start may download the agent, and a load replays the whole history. */
const START_MS = 120_000;
/** An agent may put off a setting until its turn ends, and answers and Stop must not wait behind that. */
const CONFIGURE_MS = 2000;
/** Protocol 1 sends the commands a moment after the session, if at all. */
const COMMANDS_MS = 1500;
const TICK_MS = 250;

export async function connect(preset: Preset, context: AgentContext): Promise<Connection> {
  const program = await prepare(preset, context.launch);
  const child = context.spawn(program.file, program.args, { env: program.env });
  const connection = new AcpConnection(context, program, child);
  await unlessStuck(connection.open(), program, child.stdout, START_MS);
  return connection;
}

class AcpConnection implements Connection {
  readonly #context: AgentContext;
  readonly #around: Surroundings;
  readonly #translator: Translator;
  readonly #wire: Wire;
  #offer!: Offer;
  #sessionId = '';
  #apply!: (settings: Settings) => Promise<void>;
  #configured: Promise<unknown> = Promise.resolve();
  /** A message that crossed the start of a continuation. Agents differ in what a prompt does to one, so it waits. */
  #waiting?: { id: string; text: string; prompt: Fields[] };
  #inFlight?: { id: string; withdrawal: AbortController };
  #ticker?: NodeJS.Timeout;
  #isClosing = false;
  #afterFrame = () => {};

  constructor(context: AgentContext, { label, signIn }: Program, child: ChildProcessWithoutNullStreams) {
    const { cwd, log, saveAttachment } = context;
    const prefix = randomBytes(6).toString('hex');
    let count = 0;
    this.#context = context;
    this.#around = {
      ...{ label, signIn, cwd, log, saveAttachment, now: Date.now },
      // The exit settles what a close leaves open, and knows better why.
      emit: (event) => (this.#isClosing ? undefined : context.emit(event)),
      newId: () => `${prefix}-${++count}`,
    };
    this.#translator = new Translator(this.#around);
    this.#wire = openWire(child, label, {
      log,
      notified: (method, params) => {
        this.#translator.notified(method, params);
        this.#goOn();
      },
      asked: (method, params, signal) => this.#asked(method, params, signal),
    });
  }

  async open(): Promise<void> {
    const { options } = this.#translator;
    try {
      this.#offer = await shakeHands(this.#wire, this.#around.label);
      if (!(await this.#resume())) await this.#begin('session/new');
    } catch (error) {
      const { code, message } = failureOf(error, this.#around);
      throw new AgentFailure(code, message);
    }
    if (this.#context.catalogOnly)
      await settlesWithin(
        systemClock,
        COMMANDS_MS,
        this.#until(() => options.hasCommands),
      );
    this.#apply = settingsSetter(options, this.#offer.protocol, this.#around, (method, params) =>
      this.#wire.request(method, { ...params, sessionId: this.#sessionId }),
    );
    await this.#apply(this.#context.settings);
    void this.#wire.ended.then((failure) => this.#exit(failure));
  }

  async send(message: OutgoingMessage): Promise<void> {
    await this.#configured;
    const { text, images } = await contentOf(message, this.#context, this.#offer.images);
    const pictures = images.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }));
    this.#waiting = { id: message.id, text, prompt: [...(text ? [{ type: 'text', text }] : []), ...pictures] };
    this.#goOn();
  }

  async withdraw(id: string): Promise<void> {
    // Under protocol 1, a prompt in flight ends with the turn that is being stopped.
    if (this.#inFlight?.id === id && this.#offer.protocol === 2) this.#inFlight.withdrawal.abort();
    if (this.#waiting?.id !== id) return;
    this.#waiting = undefined;
    this.#around.emit({ type: 'message.returned', id });
  }

  async interrupt(): Promise<void> {
    this.#wire.notify('session/cancel', { sessionId: this.#sessionId });
    this.#translator.turns.cancelling();
    this.#translator.requests.withdraw(({ taskId }) => !taskId);
  }

  async stopTask(taskId: string): Promise<void> {
    const { tasks, requests } = this.#translator;
    const call = tasks.stopping(taskId);
    if (!call) return;
    if (call[0] === 'session/cancel') {
      this.#wire.notify(...call);
      return requests.withdraw((waiting) => waiting.taskId === taskId);
    }
    this.#wire.request(...call).catch((error) => {
      tasks.stopping(taskId, false);
      addNotice(this.#around, 'warning', `The task was not stopped: ${reasonIn(error)}. Stop everything ends it.`);
    });
  }

  async answer(requestId: string, answer: Decided): Promise<void> {
    this.#translator.requests.answer(requestId, answer);
  }

  async configure(settings: Settings): Promise<void> {
    this.#configured = this.#configured
      .then(() => this.#apply(settings))
      // Going on would leave the agent with other permissions than the screen shows.
      .catch((error) => this.#exit(failureOf(error, this.#around)));
    await settlesWithin(systemClock, CONFIGURE_MS, this.#configured);
  }

  async close(): Promise<void> {
    const { turns } = this.#translator;
    const session = { sessionId: this.#sessionId };
    this.#stopReporting();
    if (!turns.takesPrompt) await this.interrupt();
    if (this.#offer.canClose) await this.#wire.request('session/close', session).catch(() => {});
    else await Promise.race([this.#wire.ended, this.#until(() => turns.takesPrompt || turns.waitsForQuiet)]);
    if (this.#context.catalogOnly && this.#offer.canDelete) await this.#wire.request('session/delete', session);
  }

  async #resume(): Promise<boolean> {
    const { sessionId } = this.#context;
    if (!sessionId) return false;
    for (const method of this.#offer.resumeMethods) {
      try {
        await this.#begin(method, sessionId);
        return true;
      } catch (error) {
        // The session may well be there still, and a fresh one would take its place for good.
        if (failureOf(error, this.#around).code !== 'agent_error') throw error;
        this.#around.log('could not resume', error);
      }
    }
    this.#around.emit(contextLost(this.#around.newId(), this.#around.label));
    return false;
  }

  async #begin(method: string, sessionId?: string): Promise<void> {
    const { cwd, tools } = this.#context;
    const headers = Object.entries(tools?.headers ?? {}).map(([name, value]) => ({ name, value }));
    const mcpServers = tools && this.#offer.httpMcp ? [{ ...tools, type: 'http', headers }] : [];
    const session = await this.#wire.request(method, { sessionId, cwd, mcpServers });
    this.#sessionId = sessionId ?? string(session.sessionId) ?? '';
    this.#translator.begin(this.#sessionId, this.#offer.protocol, sessionId !== undefined);
    this.#translator.options.take(session);
  }

  #asked(method: string, params: Fields, signal: AbortSignal): Promise<object> | undefined {
    let respond = (_: object) => {};
    const response = new Promise<object>((resolve) => {
      respond = resolve;
    });
    if (!this.#translator.asked(method, params, respond)) return undefined;
    signal.addEventListener('abort', () => this.#translator.requests.withdraw((open) => open.respond === respond));
    this.#goOn();
    return response;
  }

  /** After anything that may have begun or ended a turn. */
  #goOn(): void {
    const { turns } = this.#translator;
    this.#afterFrame();
    if (this.#isClosing) return;
    if (this.#waiting && turns.takesPrompt) void this.#prompt(this.#waiting);
    if (this.#ticker || !turns.waitsForQuiet) return;
    this.#ticker = setTimeout(() => {
      this.#ticker = undefined;
      turns.tick();
      this.#goOn();
    }, TICK_MS);
  }

  async #prompt({ id, text, prompt }: { id: string; text: string; prompt: Fields[] }): Promise<void> {
    const { turns } = this.#translator;
    const withdrawal = new AbortController();
    this.#waiting = undefined;
    this.#inFlight = { id, withdrawal };
    turns.prompted(id, text);
    try {
      turns.answered(
        await this.#wire.request('session/prompt', { sessionId: this.#sessionId, prompt }, withdrawal.signal),
      );
    } catch (error) {
      if (!(error instanceof AgentFailure)) turns.refused(error);
    }
    this.#inFlight = undefined;
    this.#goOn();
  }

  #until(isMet: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      this.#afterFrame = () => (isMet() ? resolve() : undefined);
      this.#afterFrame();
    });
  }

  #exit(failure: Failure): void {
    this.#stopReporting();
    this.#context.emit({ type: 'exited', failure });
  }

  #stopReporting(): void {
    this.#isClosing = true;
    clearTimeout(this.#ticker);
  }
}
