// One thread's ACP agent: its process, its session, and the commands for it.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import type { Decided, OutgoingMessage } from '../../protocol/events.ts';
import type { Ranks } from '../../protocol/ranks.ts';
import type { Failure, Settings } from '../../protocol/records.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { type AgentContext, AgentFailure, type Connection } from '../adapter.ts';
import { projectOf } from '../claude/folder.ts';
import { rememberOwnRules } from '../claude/own-rules.ts';
import { contentOf } from '../common/attachments.ts';
import { type Fields, fields, string } from '../common/fields.ts';
import { guarded } from '../common/guarded.ts';
import { JsonRpc, type RequestId } from '../common/json-rpc.ts';
import { withinCallLimit } from '../common/process.ts';
import { environmentOf } from './environment.ts';
import { addNotice, type Surroundings } from './frames.ts';
import { type Offer, shakeHands, unlessSigningIn, unlessStuck } from './handshake.ts';
import { claudeRulesNamedIn, folderProblem } from './hints.ts';
import { type Program, prepare } from './launch.ts';
import { failureOf, reasonIn } from './outcome.ts';
import type { Preset } from './presets.ts';
import { defaultsFor, settingsSetter } from './settings.ts';
import { Translator } from './translator.ts';

/** A first start may download the agent, and a load replays the whole history. */
const START_MS = 120_000;
/** An agent may put off a setting until its turn ends, and answers and Stop must not wait behind that. */
const CONFIGURE_MS = 2000;
/** Protocol 1 sends the commands a moment after the session, if at all. */
const COMMANDS_MS = 1500;
const TICK_MS = 250;
/** As often as Claude looks at its schedules. */
const SCHEDULE_TICK_MS = 1000;
const CANCEL_REQUEST = '$/cancel_request';

export async function connect(preset: Preset, context: AgentContext): Promise<Connection> {
  const program = await prepare(preset, context.launch);
  const child = context.spawn(program.file, program.args, { env: environmentOf(program, context.stateFolder) });
  const connection = new AcpConnection(context, program, child);
  await unlessSigningIn(connection.open(preset.ranks), program, child.stdout);
  return connection;
}

class AcpConnection implements Connection {
  readonly #context: AgentContext;
  readonly #around: Surroundings;
  readonly #translator: Translator;
  readonly #rpc: JsonRpc;
  #offer!: Offer;
  #sessionId = '';
  #apply!: (settings: Settings) => Promise<void>;
  readonly #settingsQueue = pLimit(1);
  /** A message that crossed the start of a continuation. Agents differ in what a prompt does to one, so it waits. */
  #waiting?: { id: string; text: string; prompt: Fields[] };
  #inFlight?: { id: string; callId: number };
  /** The pause that a cancel calls for, which begins when its turn has ended. */
  #pauseMs?: number;
  #pause?: NodeJS.Timeout;
  #ticker?: NodeJS.Timeout;
  #scheduleTicker?: NodeJS.Timeout;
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
    this.#rpc = new JsonRpc(child, {
      label,
      log,
      listener: {
        notified: guarded(context, ({ method, params }) => this.#notified(method, fields(params))),
        asked: guarded(context, ({ id, method, params }) => this.#asked(id, method, fields(params))),
      },
    });
  }

  async open(ranks?: Ranks): Promise<void> {
    const { label } = this.#around;
    try {
      this.#offer = await unlessStuck(shakeHands(this.#rpc, label), label, START_MS);
      const problem = folderProblem(this.#offer.name, this.#context.cwd);
      if (problem) throw new AgentFailure('agent_unavailable', problem);
      // Some agents store a session as soon as it is made.
      await Promise.race([this.#context.claimed, this.#rpc.ended]);
      await unlessStuck(this.#openSession(ranks), label, START_MS);
    } catch (error) {
      const { code, message } = failureOf(error, this.#around);
      throw new AgentFailure(code, message);
    }
    void this.#rpc.ended.then((failure) => this.#exit(failure));
  }

  async send(message: OutgoingMessage): Promise<void> {
    await this.#settingsQueue(() => {});
    const { text, images } = await contentOf(message, this.#context, this.#offer.images);
    const pictures = images.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }));
    this.#waiting = { id: message.id, text, prompt: [...(text ? [{ type: 'text', text }] : []), ...pictures] };
    this.#goOn();
  }

  async withdraw(id: string): Promise<void> {
    // Under protocol 1, a prompt in flight ends with the turn that is being stopped.
    if (this.#inFlight?.id === id && this.#offer.protocol === 2)
      this.#rpc.notify(CANCEL_REQUEST, { requestId: this.#inFlight.callId });
    if (this.#waiting?.id !== id) return;
    this.#waiting = undefined;
    this.#around.emit({ type: 'message.returned', id });
  }

  async interrupt(): Promise<void> {
    this.#rpc.notify('session/cancel', { sessionId: this.#sessionId });
    this.#pauseMs = this.#offer.pauseAfterCancelMs;
    this.#translator.turns.cancelling();
    this.#translator.requests.withdraw(({ taskId }) => !taskId);
  }

  async stopTask(taskId: string): Promise<void> {
    const { tasks, requests } = this.#translator;
    const call = tasks.stopping(taskId);
    if (!call) return;
    if (call[0] === 'session/cancel') {
      this.#rpc.notify(...call);
      return requests.withdraw((waiting) => waiting.taskId === taskId);
    }
    withinCallLimit(this.#around.label, call[0], this.#rpc.call(...call)).catch((error) => {
      tasks.stopping(taskId, false);
      addNotice(this.#around, 'warning', `The task was not stopped: ${reasonIn(error)}. Stop everything ends it.`);
    });
  }

  async answer(requestId: string, answer: Decided): Promise<void> {
    const { requests } = this.#translator;
    const { stateFolder, cwd } = this.#context;
    const granted = answer.decision === 'allow_always' && requests.lastingOption(requestId);
    requests.answer(requestId, answer);
    if (granted) rememberOwnRules(stateFolder, projectOf(cwd), claudeRulesNamedIn(granted));
  }

  async configure(settings: Settings): Promise<void> {
    // If the settings fail, the agent must exit: it would have other permissions than the screen shows.
    const apply = () => this.#apply(settings).catch((error) => this.#exit(failureOf(error, this.#around)));
    await settlesWithin(systemClock, CONFIGURE_MS, this.#settingsQueue(apply));
  }

  async close(): Promise<void> {
    const { turns } = this.#translator;
    const session = { sessionId: this.#sessionId };
    this.#stopReporting();
    if (!turns.takesPrompt) await this.interrupt();
    if (this.#offer.canClose) await this.#rpc.call('session/close', session).catch(() => {});
    else await Promise.race([this.#rpc.ended, this.#until(() => turns.takesPrompt || turns.waitsForQuiet)]);
    if (this.#context.catalogOnly && this.#offer.canDelete) await this.#rpc.call('session/delete', session);
  }

  async #openSession(ranks?: Ranks): Promise<void> {
    const { options } = this.#translator;
    const isResumed = await this.#resume();
    if (!isResumed) await this.#begin('session/new');
    if (this.#context.catalogOnly) {
      const listed = this.#until(() => options.hasCommands);
      await settlesWithin(systemClock, COMMANDS_MS, listed);
    }
    if (!isResumed) options.defaults = options.current;
    const defaults = options.defaults ?? defaultsFor(options, this.#context.defaults, ranks);
    this.#apply = settingsSetter(options, defaults, this.#offer.protocol, this.#around, (method, params) =>
      this.#rpc.call(method, { ...params, sessionId: this.#sessionId }),
    );
    await this.#apply(this.#context.settings);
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
    this.#around.emit({ type: 'session.lost' });
    return false;
  }

  async #begin(method: string, sessionId?: string): Promise<void> {
    const { cwd, tools } = this.#context;
    const headers = Object.entries(tools?.headers ?? {}).map(([name, value]) => ({ name, value }));
    const mcpServers = tools && this.#offer.httpMcp ? [{ ...tools, type: 'http', headers }] : [];
    const session = await this.#rpc.call(method, { sessionId, cwd, mcpServers });
    this.#sessionId = sessionId ?? string(session.sessionId) ?? '';
    this.#translator.begin(this.#sessionId, this.#offer.protocol, sessionId !== undefined, this.#offer.name);
    this.#translator.options.take(session);
  }

  #notified(method: string, params: Fields): void {
    if (method === CANCEL_REQUEST) this.#translator.requests.withdraw(({ caller }) => caller.id === params.requestId);
    else this.#translator.notified(method, params);
    this.#goOn();
  }

  #asked(id: RequestId, method: string, params: Fields): boolean {
    const isServed = this.#translator.asked(method, params, { id, respond: (result) => this.#rpc.respond(id, result) });
    this.#goOn();
    return isServed;
  }

  /** After anything that may have begun or ended a turn. */
  #goOn(): void {
    const { turns } = this.#translator;
    this.#afterFrame();
    if (this.#isClosing) return;
    if (turns.takesPrompt) this.#pauseAfterCancel();
    if (this.#waiting && turns.takesPrompt && !this.#pause) void this.#prompt(this.#waiting);
    this.#awaitSchedules();
    if (this.#ticker || !turns.waitsForQuiet) return;
    this.#ticker = setTimeout(() => {
      this.#ticker = undefined;
      turns.tick();
      this.#goOn();
    }, TICK_MS);
  }

  #pauseAfterCancel(): void {
    if (!this.#pauseMs) return;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#pause = undefined;
      this.#goOn();
    }, this.#pauseMs);
    this.#pauseMs = undefined;
  }

  #awaitSchedules(): void {
    const { schedules } = this.#translator;
    if (this.#scheduleTicker || schedules.nextEnd === Infinity) return;
    this.#scheduleTicker = setTimeout(() => {
      this.#scheduleTicker = undefined;
      if (!this.#isClosing) schedules.tick();
      this.#goOn();
    }, SCHEDULE_TICK_MS).unref();
  }

  async #prompt({ id, text, prompt }: { id: string; text: string; prompt: Fields[] }): Promise<void> {
    const { turns } = this.#translator;
    this.#waiting = undefined;
    turns.prompted(id, text);
    const answer = this.#rpc.call('session/prompt', { sessionId: this.#sessionId, prompt });
    this.#inFlight = { id, callId: this.#rpc.lastId };
    try {
      turns.answered(await answer);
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
