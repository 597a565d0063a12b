import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { messageOf } from '../../protocol/errors.ts';
import type { Decided, OutgoingMessage } from '../../protocol/events.ts';
import type { Settings } from '../../protocol/records.ts';
import { type AgentContext, AgentFailure, type Connection } from '../adapter.ts';
import { contentOf, isAttachment } from '../common/attachments.ts';
import { withinStartLimit } from '../common/process.ts';
import { slashCommandIn } from '../common/slash-command.ts';
import { type Located, locateUsable } from '../discovery.ts';
import { realPath } from '../folders.ts';
import { catalogOf, modelId } from './catalog.ts';
import { PROGRAM, SIGN_IN } from './facts.ts';
import { withFileUpTo } from './fork.ts';
import type { Frame, Model, Response, SlashCommand, State } from './frames.ts';
import { PiInspector, safeNotification, secretsOf } from './inspector.ts';
import { Rpc } from './rpc.ts';
import { loadsExtensions } from './rules.ts';
import { folderOf } from './session-file.ts';
import { NO_TOOLS, temporarySessionFolder } from './throwaway.ts';
import { Translator } from './translator.ts';

interface Program {
  located: Located;
  /** What its MCP servers are started with. */
  secrets: string[];
}

export async function connect(context: AgentContext): Promise<Connection> {
  const { sessionId: sessionFile, catalogOnly } = context;
  const [located, secrets] = await Promise.all([locateUsable(PROGRAM, context.launch), secretsOf(context)]);
  const program = { located, secrets };
  if (context.throwaway) return connectThrowaway(context, program);
  if (sessionFile && existsSync(sessionFile)) {
    // Pi resumes a session only in the folder where it began. After a move, a fork copies it to the current folder.
    const folder = await folderOf(sessionFile).catch(() => undefined);
    const hasMoved = typeof folder === 'string' && realPath(folder) !== realPath(context.cwd);
    const resumed = new PiConnection(context, program, [hasMoved ? '--fork' : '--session', sessionFile]);
    try {
      await resumed.started;
      if (!resumed.hasContext) context.emit({ type: 'session.lost' });
      return resumed;
    } catch (error) {
      // Pi exits on a damaged session, so try a new one. If the cause was something else, that start fails too.
      if (!(error instanceof AgentFailure && error.failure.code === 'agent_exited')) throw error;
      context.log('Pi could not resume', error);
    }
  }
  if (context.fork) {
    const forked = await withFileUpTo(context.fork, context.stateFolder, async (file) => {
      const connection = new PiConnection(context, program, ['--fork', file]);
      return connection.started.then(() => connection);
    }).catch((error) => context.log('Pi could not fork', error));
    if (forked) return forked;
  }
  const fresh = new PiConnection(context, program, catalogOnly ? ['--no-session'] : []);
  await fresh.started;
  if (sessionFile) context.emit({ type: 'session.lost' });
  return fresh;
}

async function connectThrowaway(context: AgentContext, program: Program): Promise<Connection> {
  const source = context.throwaway?.source;
  async function start(args: string[], cleanUp?: () => Promise<void>) {
    const connection = new PiConnection(context, program, [...NO_TOOLS, ...args]);
    connection.exit.then(cleanUp).catch((error) => context.log("could not delete a copy of Pi's session", error));
    await connection.started;
    return connection;
  }
  const copy =
    source &&
    (await withFileUpTo(source, context.stateFolder, async (file) => {
      const { folder, remove } = await temporarySessionFolder(context.stateFolder);
      return start(['--fork', file, '--session-dir', folder], remove);
    }).catch((error) => context.log('Pi could not fork', error)));
  return copy ?? start(['--no-session']);
}

class PiConnection implements Connection {
  inspector?: PiInspector;
  /** Pi does not say whether an extension has set a timer or remembers something. */
  readonly keeping: Connection['keeping'] = {
    current: () => (loadsExtensions(this.#context.cwd, this.#context.launch) ? 'state' : undefined),
  };
  /** Resolves when Pi has loaded, and rejects if it could not start. */
  readonly started: Promise<void>;
  readonly #context: AgentContext;
  readonly #secrets: string[];
  readonly #rpc: Rpc;
  readonly #translator: Translator;
  #models: Model[] = [];
  #commands: SlashCommand[] = [];
  #hasContext = false;
  #defaults: Settings = {};
  #settings: Settings = {};
  /** If set, this is the reason why no message can be sent with the current settings. */
  #refusal?: string;
  #hasSession = false;

  constructor(context: AgentContext, { located, secrets }: Program, args: string[]) {
    this.#context = context;
    this.#secrets = secrets;
    this.#rpc = new Rpc(context, located, args, (frame) => this.#read(frame));
    this.#translator = new Translator({
      ...context,
      write: (command, onResponse) => this.#rpc.write(command, onResponse),
      emit: (event) => {
        context.emit(event);
        // An extension may have changed the model or the session during the turn.
        if (event.type === 'turn.ended') this.#refresh();
      },
      realPath,
      isAttachment: (file) => isAttachment(context, file),
      newId: randomUUID,
      now: Date.now,
      after: (ms, action) => void setTimeout(action, ms).unref(),
    });
    this.started = withinStartLimit('Pi', this.#load(args.includes('--fork')));
  }

  get exit(): Promise<unknown> {
    return this.#rpc.exit;
  }

  get hasContext(): boolean {
    return this.#hasContext;
  }

  async #load(forks: boolean): Promise<void> {
    const [state, { models }, { commands }] = await Promise.all([
      this.#rpc.call<State>({ type: 'get_state' }),
      this.#rpc.call<{ models: Model[] }>({ type: 'get_available_models' }),
      this.#rpc.call<{ commands: SlashCommand[] }>({ type: 'get_commands' }),
    ]);
    if (!models.length && !this.#context.catalogOnly)
      throw new AgentFailure('signed_out', `Pi is not signed in. ${SIGN_IN}`);
    if (forks && state.messageCount) this.#context.emit({ type: 'forked' });
    this.#hasContext = Boolean(state.messageCount);
    const present = { model: state.model && modelId(state.model), effort: state.thinkingLevel };
    // A resumed session restores its last model and thinking level, so those are not the defaults.
    const known = this.#hasContext ? this.#context.defaults : { ...present, mode: 'ask' };
    const isOffered = models.some((model) => modelId(model) === known?.model);
    this.#defaults = known && isOffered ? known : present;
    if (this.#defaults.model !== present.model || this.#defaults.effort !== present.effort) this.#settings = present;
    this.#models = models;
    this.#commands = commands;
    this.inspector = new PiInspector(this.#rpc, this.#context, commands);
    this.#context.emit({ type: 'catalog', catalog: { ...catalogOf(models, commands), defaults: known } });
    await this.configure(this.#context.settings);
    void this.#rpc.exit.then((failure) => this.#context.emit({ type: 'exited', failure }));
  }

  async send(message: OutgoingMessage): Promise<void> {
    const content = await contentOf(message, this.#context);
    const slash = slashCommandIn(content.text);
    if (this.#isExtensionCommand(slash?.name)) {
      return this.#translator.runCommand(message.id, { type: 'prompt', message: `/${slash?.name} ${slash?.rest}` });
    }
    if (this.#refusal) throw new Error(this.#refusal);
    if (slash?.name === 'compact') {
      return this.#translator.runCommand(message.id, { type: 'compact', customInstructions: slash.rest || undefined });
    }
    this.#translator.prompt(message.id, message.steer, content);
  }

  isPrompt(command: string): boolean {
    const name = slashCommandIn(command)?.name;
    return name !== 'compact' && !this.#isExtensionCommand(name);
  }

  #isExtensionCommand(wanted?: string): boolean {
    return this.#commands.some(({ name, source }) => name === wanted && source === 'extension');
  }

  async withdraw(messageId: string): Promise<void> {
    this.#translator.withdraw(messageId);
  }

  async interrupt(): Promise<void> {
    this.#translator.interrupt();
  }

  async stopTask(): Promise<void> {
    // Pi has no tasks.
  }

  async answer(requestId: string, answer: Decided): Promise<void> {
    this.#translator.dialogs.answer(requestId, answer);
  }

  async configure(settings: Settings): Promise<void> {
    const before = this.#settings;
    this.#settings = settings;
    this.#translator.dialogs.mode = settings.mode;
    const modelChanged = settings.model !== before.model;
    if (modelChanged) this.#refusal = await this.#setModel(settings.model ?? this.#defaults.model).catch(messageOf);
    // Changing the model resets the thinking level, so the level is set again.
    const level = settings.effort ?? (before.effort && !(modelChanged && settings.model) && this.#defaults.effort);
    if (level && (modelChanged || settings.effort !== before.effort))
      await this.#rpc.call({ type: 'set_thinking_level', level });
    this.#refresh();
  }

  async close(): Promise<void> {
    this.#rpc.write({ type: 'clear_queue' });
    this.#translator.interrupt();
    await this.#rpc.end();
  }

  async #setModel(chosen: string | undefined): Promise<string | undefined> {
    const model =
      this.#models.find((known) => modelId(known) === chosen) ?? this.#models.find(({ id }) => id === chosen);
    if (!model) return `Pi has no model "${chosen}". Choose one that \`afterturn models\` lists.`;
    await this.#rpc.call({ type: 'set_model', provider: model.provider, modelId: model.id });
    return undefined;
  }

  #read(frame: Exclude<Frame, Response>): void {
    if (frame.type === 'extension_ui_request') {
      if (this.inspector?.takes(frame)) return;
      if (frame.method === 'notify') frame.message &&= safeNotification(frame.message, this.#secrets);
    }
    this.#translator.read(frame);
    // Pi creates its session file only with the first message.
    if (frame.type === 'message_end' && !this.#hasSession) this.#refresh();
  }

  #refresh(): void {
    this.#rpc.write({ type: 'get_state' }, ({ success, data }) => {
      if (!success) return;
      const { model, thinkingLevel: effort, sessionFile } = data as State;
      this.#translator.model = model;
      const settings = { model: model && modelId(model), effort, mode: this.#settings.mode ?? 'ask' };
      this.#context.emit({ type: 'settings.resolved', settings });
      this.#hasSession = sessionFile !== undefined && existsSync(sessionFile);
      if (sessionFile && this.#hasSession) this.#context.emit({ type: 'session', sessionId: sessionFile });
    });
  }
}
