// Runs an ACP agent for one thread: its process, its session, and the runner's calls.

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
import { addNotice, type Host } from './frames.ts';
import { type Offer, shakeHands, unlessSigningIn, unlessStuck } from './handshake.ts';
import { claudeRulesNamedIn, folderProblem } from './hints.ts';
import { type Program, prepare } from './launch.ts';
import { failureOf, reasonIn } from './outcome.ts';
import type { Preset } from './presets.ts';
import { defaultsFor, settingsSetter } from './settings.ts';
import { THROWAWAY_META, throwawayContext } from './throwaway.ts';
import { Translator } from './translator.ts';

/** This is generous because a first start may download the agent, and loading a session resends its whole history. */
const START_TIMEOUT_MS = 120_000;
/** An agent may delay a setting until its turn ends. Answers and Stop wait behind that for at most this long. */
const CONFIGURE_TIMEOUT_MS = 2000;
/** Under protocol 1, the list of commands arrives shortly after the session starts, if at all. */
const COMMANDS_TIMEOUT_MS = 1500;
const TICK_MS = 250;
/** Claude checks its own schedules at the same interval. */
const SCHEDULE_TICK_MS = 1000;
const CANCEL_REQUEST = '$/cancel_request';

export async function connect(preset: Preset, given: AgentContext): Promise<Connection> {
  const context = given.throwaway ? throwawayContext(preset, given) : given;
  const program = await prepare(preset, context.launch);
  const child = context.spawn(program.file, program.args, {
    cwd: context.cwd,
    env: environmentOf(program, context.stateFolder),
  });
  const connection = new AcpConnection(context, program, child);
  await unlessSigningIn(connection.open(preset.ranks), program, child.stdout);
  return connection;
}

class AcpConnection implements Connection {
  readonly keeping: Connection['keeping'] = {
    current: () =>
      this.#translator.schedules.mayHaveUnreported || !this.#offer.resumeMethods.length ? 'work' : 'unknown',
    // The agent's shell may remember its folder and its variables.
    mayHoldState: ({ category }) => category === 'command' || category === 'other',
  };
  readonly #context: AgentContext;
  readonly #host: Host;
  readonly #translator: Translator;
  readonly #rpc: JsonRpc;
  #offer!: Offer;
  #sessionId = '';
  #apply!: (settings: Settings) => Promise<void>;
  readonly #settingsQueue = pLimit(1);
  /** A message waits here if the agent has started a turn by itself, since agents treat a prompt then differently. */
  #waiting?: { id: string; text: string; prompt: Fields[] };
  #inFlight?: { id: string; callId: number };
  /** How long to pause before the next prompt after a cancel. The pause starts when the cancelled turn has ended. */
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
    this.#host = {
      ...{ label, signIn, cwd, log, saveAttachment, now: Date.now },
      // Events are dropped during a close. The `exited` event closes whatever is still open, and gives the real cause.
      emit: (event) => (this.#isClosing ? undefined : context.emit(event)),
      newId: () => `${prefix}-${++count}`,
    };
    this.#translator = new Translator(this.#host);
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
    const { label } = this.#host;
    try {
      this.#offer = await unlessStuck(shakeHands(this.#rpc, label), label, START_TIMEOUT_MS);
      const problem = folderProblem(this.#offer.name, this.#context.cwd);
      if (problem) throw new AgentFailure('agent_unavailable', problem);
      // Some agents store a session as soon as it is created, so an agent that was started ahead waits here.
      await Promise.race([this.#context.claimed, this.#rpc.ended]);
      await unlessStuck(this.#openSession(ranks), label, START_TIMEOUT_MS);
    } catch (error) {
      const { code, message } = failureOf(error, this.#host);
      throw new AgentFailure(code, message);
    }
    void this.#rpc.ended.then((failure) => this.#exit(failure));
  }

  async send(message: OutgoingMessage): Promise<void> {
    await this.#settingsQueue(() => {});
    const { text, images } = await contentOf(message, this.#context, this.#offer.images);
    const pictures = images.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }));
    this.#waiting = { id: message.id, text, prompt: [...(text ? [{ type: 'text', text }] : []), ...pictures] };
    this.#advance();
  }

  async withdraw(id: string): Promise<void> {
    // Protocol 1 needs no cancel here, because a pending prompt ends with the turn that is being stopped.
    if (this.#inFlight?.id === id && this.#offer.protocol === 2)
      this.#rpc.notify(CANCEL_REQUEST, { requestId: this.#inFlight.callId });
    if (this.#waiting?.id !== id) return;
    this.#waiting = undefined;
    this.#host.emit({ type: 'message.returned', id });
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
    withinCallLimit(this.#host.label, call[0], this.#rpc.call(...call)).catch((error) => {
      tasks.stopping(taskId, false);
      addNotice(
        this.#host,
        'warning',
        `The task was not stopped: ${reasonIn(error)}. Use "Stop everything" to end it.`,
      );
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
    const apply = () => this.#apply(settings).catch((error) => this.#exit(failureOf(error, this.#host)));
    await settlesWithin(systemClock, CONFIGURE_TIMEOUT_MS, this.#settingsQueue(apply));
  }

  async close(): Promise<void> {
    const { turns } = this.#translator;
    const session = { sessionId: this.#sessionId };
    this.#stopReporting();
    if (!turns.takesPrompt) await this.interrupt();
    if (this.#offer.canClose) await this.#rpc.call('session/close', session).catch(() => {});
    else await Promise.race([this.#rpc.ended, this.#until(() => turns.takesPrompt || turns.waitsForQuiet)]);
    const { catalogOnly, throwaway } = this.#context;
    if ((catalogOnly || throwaway) && this.#offer.canDelete) await this.#rpc.call('session/delete', session);
  }

  async #openSession(ranks?: Ranks): Promise<void> {
    const { options } = this.#translator;
    const isResumed = await this.#resume();
    if (!isResumed) await this.#begin('session/new');
    if (this.#context.catalogOnly) {
      const listed = this.#until(() => options.hasCommands);
      await settlesWithin(systemClock, COMMANDS_TIMEOUT_MS, listed);
    }
    if (!isResumed) options.defaults = options.current;
    const defaults = options.defaults ?? defaultsFor(options, this.#context.defaults, ranks);
    this.#apply = settingsSetter(options, defaults, this.#offer.protocol, this.#host, (method, params) =>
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
        // After a failure such as a missing sign-in, the session may still exist, so it must not be replaced.
        if (failureOf(error, this.#host).code !== 'agent_error') throw error;
        this.#host.log('could not resume', error);
      }
    }
    this.#host.emit({ type: 'session.lost' });
    return false;
  }

  async #begin(method: string, sessionId?: string): Promise<void> {
    const { cwd, tools, throwaway } = this.#context;
    const headers = Object.entries(tools?.headers ?? {}).map(([name, value]) => ({ name, value }));
    const mcpServers = tools && this.#offer.httpMcp ? [{ ...tools, type: 'http', headers }] : [];
    const session = await this.#rpc.call(method, { sessionId, cwd, mcpServers, _meta: throwaway && THROWAWAY_META });
    this.#sessionId = sessionId ?? string(session.sessionId) ?? '';
    this.#translator.begin(this.#sessionId, this.#offer.protocol, sessionId !== undefined, this.#offer.name);
    this.#translator.options.take(session);
  }

  #notified(method: string, params: Fields): void {
    if (method === CANCEL_REQUEST) this.#translator.requests.withdraw(({ caller }) => caller.id === params.requestId);
    else this.#translator.notified(method, params);
    this.#advance();
  }

  #asked(id: RequestId, method: string, params: Fields): boolean {
    const isServed = this.#translator.asked(method, params, { id, respond: (result) => this.#rpc.respond(id, result) });
    this.#advance();
    return isServed;
  }

  /** Sends a waiting message and updates the timers. Call it after anything that may have started or ended a turn. */
  #advance(): void {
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
      this.#advance();
    }, TICK_MS);
  }

  #pauseAfterCancel(): void {
    if (!this.#pauseMs) return;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#pause = undefined;
      this.#advance();
    }, this.#pauseMs);
    this.#pauseMs = undefined;
  }

  #awaitSchedules(): void {
    const { schedules } = this.#translator;
    if (this.#scheduleTicker || schedules.nextEnd === Infinity) return;
    this.#scheduleTicker = setTimeout(() => {
      this.#scheduleTicker = undefined;
      if (!this.#isClosing) schedules.tick();
      this.#advance();
    }, SCHEDULE_TICK_MS).unref();
  }

  async #prompt({ id, text, prompt }: { id: string; text: string; prompt: Fields[] }): Promise<void> {
    const { turns } = this.#translator;
    this.#waiting = undefined;
    turns.prompted(id, text);
    const answer = this.#rpc.call('session/prompt', { sessionId: this.#sessionId, prompt });
    this.#inFlight = { id, callId: this.#rpc.lastCallId };
    try {
      turns.answered(await answer);
    } catch (error) {
      if (!(error instanceof AgentFailure)) turns.refused(error);
    }
    this.#inFlight = undefined;
    this.#advance();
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
