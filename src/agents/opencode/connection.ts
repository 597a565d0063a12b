// Runs one thread's session on the shared OpenCode server.

import { randomUUID } from 'node:crypto';
import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import type { Decided, OutgoingMessage } from '../../protocol/events.ts';
import type { Checkpoint, Settings } from '../../protocol/records.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { type AgentContext, AgentFailure, type Connection, type Inspector } from '../adapter.ts';
import { guarded } from '../common/guarded.ts';
import { mistakenFolder } from '../common/mistaken-folder.ts';
import { withinStartLimit } from '../common/process.ts';
import { locateUsable } from '../discovery.ts';
import { type Choices, readChoices, THROW } from './choices.ts';
import { PROGRAM, SIGN_IN } from './facts.ts';
import { deleteLeftovers, forkSession, moveSession } from './history.ts';
import { inspectorOf } from './inspector.ts';
import { reportMcpSignIns } from './mcp-sign-in.ts';
import { announceMode, sendMessage } from './prompts.ts';
import { joinServer, type Member } from './server.ts';
import { fromQuestionOn, openThrowaway } from './throwaway.ts';
import { Translator } from './translator.ts';

const ABORT_TIMEOUT_MS = 2000;

/** Closes in progress, by session. The runner does not await a forced close, so the next start must wait here. */
const closing = new Map<string | undefined, Promise<void>>();

export async function connect(context: AgentContext): Promise<Connection> {
  const located = await locateUsable(PROGRAM, context.launch);
  if (context.sessionId) await closing.get(context.sessionId);
  let connection: OpenCodeConnection | undefined;
  const wrongFolder = mistakenFolder(context.cwd);
  const isWanted = context.throwaway ? fromQuestionOn(() => connection?.translator.sessionId) : () => true;
  const member: Member = {
    cwd: context.cwd,
    sessionId: () => connection?.translator.sessionId,
    callTool: context.callTool,
    working: () => connection?.translator.working ?? true,
    read: guarded(context, (frame, folder) => {
      if (wrongFolder && folder === wrongFolder && frame.properties.sessionID === member.sessionId?.()) {
        const message = `This OpenCode takes the folder ${context.cwd} for ${folder}, so it was stopped. Take the % out of the folder's name, or use another agent.`;
        context.emit({ type: 'exited', failure: { code: 'agent_error', message } });
      } else if (isWanted(frame)) connection?.translator.read(frame);
    }),
    serverEnded: (failure) => context.emit({ type: 'exited', failure }),
  };
  const server = joinServer(context, located, member);
  const leave = (stuck?: boolean) => server.leave(member, stuck);
  try {
    const client = await server.client(context.cwd);
    const choices = await withinStartLimit('OpenCode', readChoices(client));
    if (!choices.catalog.models.length && !context.catalogOnly)
      throw new AgentFailure('signed_out', `OpenCode is not signed in. ${SIGN_IN}`);
    connection = new OpenCodeConnection(context, client, choices, leave);
    if (context.throwaway)
      connection.translator.sessionId = await withinStartLimit('OpenCode', openThrowaway(client, context));
    else if (context.sessionId) await withinStartLimit('OpenCode', connection.resume(context.sessionId));
    else if (context.fork) await withinStartLimit('OpenCode', connection.fork(context.fork));
    context.emit({ type: 'catalog', catalog: choices.catalog });
    if (!context.catalogOnly && !context.throwaway && !context.sessionId)
      reportMcpSignIns(client, context).catch((error) => context.log('OpenCode did not list its MCP servers', error));
    return connection;
  } catch (error) {
    await leave();
    throw error;
  }
}

class OpenCodeConnection implements Connection {
  readonly inspector: Inspector;
  readonly translator: Translator;
  readonly #context: AgentContext;
  readonly #client: OpencodeClient;
  readonly #choices: Choices;
  readonly #leave: (stuck: boolean) => Promise<void>;
  #settings: Settings;
  readonly #queue = pLimit(1);
  #closed = false;

  constructor(
    context: AgentContext,
    client: OpencodeClient,
    choices: Choices,
    leave: (stuck: boolean) => Promise<void>,
  ) {
    this.#context = context;
    this.#client = client;
    this.inspector = inspectorOf(client, context);
    this.#choices = choices;
    this.#leave = leave;
    this.#settings = context.settings;
    const logged = (error: unknown) => context.log('a call to OpenCode failed', messageOf(error));
    this.translator = new Translator({
      ...context,
      emit: (event) => {
        context.emit(event);
        // OpenCode reads credentials when it loads a folder, so it must restart for a new sign-in to take effect.
        if (
          event.type === 'turn.ended' &&
          event.failure?.code === 'signed_out' &&
          !this.translator.subagents.anyRunning
        )
          context.emit({ type: 'exited', failure: event.failure });
      },
      newId: randomUUID,
      windowTokens: (model) => choices.windowTokens.get(model) || undefined,
      allow: (requestID) => void client.permission.reply({ requestID, reply: 'once' }, THROW).catch(logged),
      deleteUnanswered: () =>
        void this.#inOrder(() => deleteLeftovers(client, this.translator.sessionId ?? '')).catch(logged),
      remind: ({ id: messageID, sessionID, agent, model: { variant, ...model } }) =>
        void this.#inOrder(async () => {
          if (!this.translator.inbox.awaitsStep(messageID)) return;
          await client.session.promptAsync({ sessionID, messageID, agent, model, variant, parts: [] }, THROW);
        }).catch(logged),
    });
  }

  async resume(sessionID: string): Promise<void> {
    const { response, data } = await this.#client.session.get({ sessionID });
    const isUnknown = response?.status === 404 || response?.status === 400;
    if (isUnknown || (data && !(await moveSession(this.#client, data, this.#context.cwd))))
      return this.#context.emit({ type: 'session.lost' });
    // The session may still be working, if it did not stop when it was last closed.
    await this.#client.session.abort({ sessionID }, THROW);
    await deleteLeftovers(this.#client, sessionID);
    this.translator.sessionId = sessionID;
  }

  async fork(from: Checkpoint): Promise<void> {
    const { emit, log, cwd } = this.#context;
    const session = await forkSession(this.#client, from).catch((error) => log('OpenCode could not fork', error));
    if (!session || !(await moveSession(this.#client, session, cwd))) return;
    const sessionId = session.id;
    this.translator.sessionId = sessionId;
    emit({ type: 'forked' });
    emit({ type: 'session', sessionId });
  }

  send(message: OutgoingMessage): Promise<void> {
    return this.#inOrder(() => sendMessage(this.#session, message));
  }

  async withdraw(messageId: string): Promise<void> {
    this.translator.inbox.withdraw(messageId);
  }

  async interrupt(): Promise<void> {
    const { sessionId: sessionID } = this.translator;
    this.translator.stopping();
    if (sessionID) await this.#client.session.abort({ sessionID }, THROW);
  }

  async stopTask(taskId: string): Promise<void> {
    this.translator.subagents.stopping(taskId);
    await this.#client.session.abort({ sessionID: taskId }, THROW);
  }

  async answer(requestID: string, answer: Decided): Promise<void> {
    const reply = this.translator.requests.reply(requestID, answer);
    const { permission, question } = this.#client;
    if (reply?.kind === 'permission')
      await permission.reply({ requestID, reply: reply.reply, message: reply.message }, THROW);
    else if (reply?.answers) await question.reply({ requestID, answers: reply.answers }, THROW);
    else if (reply) await question.reject({ requestID }, THROW);
  }

  async configure(settings: Settings): Promise<void> {
    const modeChanged = settings.mode !== this.#settings.mode;
    this.#settings = settings;
    if (modeChanged && this.translator.working) await this.#inOrder(() => announceMode(this.#session));
  }

  async close(): Promise<void> {
    this.#closed = true;
    // A slow answer about an idle session must not end the server, and with it what other threads hold there.
    const wasWorking = this.translator.working;
    const stopped = this.#queue(() => {})
      .then(() => this.interrupt())
      .finally(() => this.#deleteThrowaway());
    const left = settlesWithin(systemClock, ABORT_TIMEOUT_MS, stopped).then((inTime) =>
      this.#leave(wasWorking && !inTime),
    );
    const { sessionId } = this.translator;
    closing.set(sessionId, left);
    await left.finally(() => closing.delete(sessionId));
  }

  async #deleteThrowaway(): Promise<void> {
    const { sessionId: sessionID } = this.translator;
    if (this.#context.throwaway && sessionID) await this.#client.session.delete({ sessionID }, THROW);
  }

  get #session() {
    const { translator } = this;
    return {
      context: this.#context,
      client: this.#client,
      choices: this.#choices,
      settings: this.#settings,
      translator,
    };
  }

  /** History changes run one at a time, so that a cleanup never deletes a message that was sent after it. */
  #inOrder(change: () => Promise<void>): Promise<void> {
    return this.#queue(() => (this.#closed ? undefined : change()));
  }
}
