// Turns what an ACP agent sends into events, under protocol 1 or 2. It does no I/O and has no timers.

import { type Fields, fields, number, string } from '../common/fields.ts';
import { firstTimeFilter } from '../common/first-times.ts';
import { formOf } from '../common/form.ts';
import type { AgentRequest } from '../common/request.ts';
import { accountOf } from './account.ts';
import { approvalOf, callIn, UNANSWERED } from './approvals.ts';
import { cursorPlanOf, cursorQuestionOf, mergedTodos } from './cursor.ts';
import { addNotice, type Host, textOf, type Update } from './frames.ts';
import {
  announcesOwnTurn,
  errorSaidIn,
  modeNamedIn,
  OWN_TURN_ENDED,
  restartsReply,
  retryIn,
  sumsUsage,
  taskNewsIn,
  workClosedBy,
} from './hints.ts';
import { Options } from './options.ts';
import { type Caller, Requests } from './requests.ts';
import { Schedules } from './schedules.ts';
import { Session } from './session.ts';
import { Subagents } from './subagents.ts';
import { Tasks } from './tasks.ts';
import type { Tool } from './tools.ts';
import type { ProseKind } from './transcript.ts';
import { Turns } from './turns.ts';

export class Translator {
  readonly turns: Turns;
  readonly tasks: Tasks;
  readonly schedules: Schedules;
  readonly requests: Requests;
  readonly options: Options;
  readonly #host: Host;
  readonly #subagents: Subagents;
  readonly #isFirstTime = firstTimeFilter();
  #root?: Session;
  #agentName?: string;
  #context: { usedTokens?: number; windowTokens?: number } = {};
  #todos: Fields[] = [];

  constructor(host: Host) {
    this.#host = host;
    this.requests = new Requests(host);
    this.options = new Options(host);
    this.turns = new Turns(host, {
      // The session is reported only now, because some agents do not store it until its first message.
      opened: () => this.#root && host.emit({ type: 'session', sessionId: this.#root.id }),
      closing: () => {
        this.requests.withdraw(({ taskId }) => !taskId);
        this.#root?.reset();
      },
      isWorking: () => this.requests.haveRootWaiting || this.#root?.tools.areRunning === true,
    });
    this.tasks = new Tasks(host, this.turns);
    this.schedules = new Schedules(host, this.tasks);
    this.#subagents = new Subagents(host, this.tasks, this.requests);
  }

  /** Starts translating. Earlier updates only resent history that the thread already has. */
  begin(sessionId: string, protocol: 1 | 2, isResumed: boolean, agentName?: string): void {
    this.#agentName = agentName;
    if (sumsUsage(agentName)) this.turns.usageBefore = {};
    this.#root = new Session(sessionId, this.#host, this.tasks);
    this.turns.protocol = protocol;
    if (!isResumed) this.turns.costBefore = 0;
  }

  notified(method: string, params: Fields): void {
    if (method === 'cursor/update_todos') return this.#updateTodos(params);
    const account = method === 'auth/status_update' && accountOf(params);
    if (account) return this.#host.emit({ type: 'account', account });
    if (method === OWN_TURN_ENDED && params.sessionId === this.#root?.id) return this.turns.hinted('agent');
    if (method !== 'session/update') return;
    const update = fields(params.update);
    if (!this.#root) return this.#takeStatus(update);
    const session = this.#sessionOf(params);
    if (session) this.#update(session, update);
    else this.#logSkipped(`an update of the unknown session ${params.sessionId}`);
    if (session !== this.#root || !(update._meta || update.sessionUpdate === 'session_end')) return;
    const closed = workClosedBy(update);
    if (closed) this.turns.hinted(closed);
    if (announcesOwnTurn(update)) this.turns.announced();
  }

  /** Returns false for an unsupported method. Otherwise the caller gets exactly one response, now or later. */
  asked(method: string, params: Fields, caller: Caller): boolean {
    const session = this.#sessionOf(params) ?? this.#root;
    const open = (
      request: AgentRequest,
      tool = session?.tools.find(params.toolCallId),
      unanswered: object = UNANSWERED,
    ) => this.requests.open({ ...request, taskId: session?.taskId, itemId: tool?.id, unanswered, caller });
    if (method === 'session/request_permission') {
      const call = callIn(params);
      const tool = call.toolCallId && session ? this.#updateTool(session, call) : undefined;
      open(approvalOf(params, tool), tool);
    } else if (method === 'elicitation/create') {
      const message = string(params.message) ?? 'The agent has a question';
      // Any other mode would send the user to a web page, such as for a sign-in, so it is declined.
      if ((params.mode ?? 'form') !== 'form') caller.respond({ action: 'decline' });
      else open(formOf(message, params.requestedSchema), undefined, { action: 'cancel' });
    } else if (method === 'cursor/ask_question') open(cursorQuestionOf(params));
    else if (method === 'cursor/create_plan') open(cursorPlanOf(params));
    else if (method === 'cursor/update_todos') {
      this.#updateTodos(params);
      caller.respond({ outcome: { outcome: 'accepted', todos: this.#todos } });
    } else return false;
    return true;
  }

  #logSkipped(what: string): void {
    if (this.#isFirstTime(what)) this.#host.log('skipped', what);
  }

  #sessionOf({ sessionId }: Fields): Session | undefined {
    return sessionId === this.#root?.id ? this.#root : this.#subagents.find(sessionId);
  }

  #update(session: Session, update: Fields): void {
    const isRoot = session === this.#root;
    const name = update.sessionUpdate as Update['sessionUpdate'];
    switch (name) {
      case 'agent_message_chunk':
        return this.#appendText(session, 'text', update);
      case 'agent_thought_chunk':
        return this.#appendText(session, 'reasoning', update);
      case 'agent_message':
        return this.#replaceText(session, 'text', update);
      case 'agent_thought':
        return this.#replaceText(session, 'reasoning', update);
      case 'tool_call':
      case 'tool_call_update':
        return void this.#updateTool(session, update);
      case 'tool_call_content_chunk':
        return session.tools.find(update.toolCallId) && session.addToTool(update);
      case 'terminal_update':
        return session.updateTerminal(update);
      case 'terminal_output_chunk':
        return session.addToTerminal(update);
      case 'plan':
        return session.transcript.plan(update);
      case 'plan_update':
        return session.transcript.plan(fields(update.plan));
      case 'state_update':
        session.listBackground(update.background);
        return isRoot ? this.turns.stateChanged(update) : this.#subagents.stateChanged(session, update);
      case 'subagent_update':
        return update.sessionId === this.#root?.id ? undefined : this.#subagents.update(session, update);
      case 'user_message':
      case 'session_message':
        if (!isRoot) return this.#subagents.addMessage(session, update);
        return name === 'user_message' ? this.turns.echoed(textOf(update.content)) : undefined;
      case 'notice':
        return this.#notice(session, update);
      case 'compaction_update':
        return isRoot ? this.#compaction(update) : undefined;
      case 'usage_update':
      case 'available_commands_update':
      case 'config_option_update':
      case 'current_mode_update':
        return isRoot ? this.#takeStatus(update) : undefined;
      case 'user_message_chunk':
      case 'session_message_chunk':
      case 'compaction_summary_chunk':
      case 'plan_removed':
      case 'session_info_update':
      case 'prompt_suggestions_update':
      case 'cursor_update':
      case 'replay_complete':
        return;
      default:
        return this.#logSkipped(`the unknown update ${name satisfies never}`);
    }
  }

  #appendText(session: Session, kind: ProseKind, update: Fields): void {
    const { content } = update;
    if (fields(content).type === 'image') {
      const image = { toolCallId: this.#host.newId(), title: 'Image', status: 'completed', content: [{ content }] };
      return void this.#updateTool(session, image);
    }
    const text = textOf(content);
    const news = taskNewsIn(update);
    if (news) return news === 'first' ? addNotice(this.#host, 'info', text, session.taskId) : undefined;
    const currentModeId = kind === 'text' && modeNamedIn(text);
    if (currentModeId) return this.options.take({ currentModeId });
    const activity = kind === 'reasoning' && retryIn(text, update);
    if (activity) return this.turns.isOpen ? this.#host.emit({ type: 'activity', activity }) : undefined;
    if (restartsReply(update)) session.transcript.dropProse();
    if (!session.transcript.shows(kind, text)) return;
    const messageId = string(update.messageId);
    if (!session.taskId)
      this.turns.output(kind === 'text' ? 'text' : 'other', messageId, errorSaidIn(text, this.#agentName));
    session.transcript.append(kind, text, messageId);
  }

  #replaceText(session: Session, kind: ProseKind, update: Fields): void {
    if (update.content === undefined) return;
    const isKnown = session.transcript.replace(kind, textOf(update.content), string(update.messageId));
    if (!isKnown) this.#appendText(session, kind, update);
  }

  /** Only a new call opens a turn. A late update to an old call does not. */
  #updateTool(session: Session, call: Fields): Tool {
    const isNew = session.tools.isNew(call);
    if (isNew && !session.taskId) this.turns.output('other');
    const wasOpen = isNew || session.tools.find(call.toolCallId)?.isOpen;
    const tool = session.updateTool(call);
    if (call._meta) this.schedules.take(call, tool.id);
    if (!session.taskId && wasOpen && !tool.isOpen) this.turns.toolEnded();
    if (session.taskId && tool.isOpen && tool.title)
      this.#host.emit({ type: 'task.progress', id: session.taskId, progress: tool.title });
    return tool;
  }

  #takeStatus(update: Fields): void {
    if (update.sessionUpdate !== 'usage_update') return this.options.take(update);
    const usedTokens = number(update.used) ?? this.#context.usedTokens;
    this.#context = { usedTokens, windowTokens: number(update.size) || this.#context.windowTokens };
    // A count of 0 is ignored, because OpenCode reports 0 after a cancel.
    if (usedTokens) this.#host.emit({ type: 'context', context: { ...this.#context, usedTokens } });
    this.turns.noteCost(fields(update.cost));
  }

  #notice({ taskId }: Session, { severity, title, description }: Fields): void {
    const text = [string(title), string(description)].filter(Boolean).join('\n');
    const level = severity === 'warning' || severity === 'error' ? severity : 'info';
    if (text) addNotice(this.#host, level, text, taskId);
  }

  #compaction({ status, error }: Fields): void {
    if (!status) return;
    const isRunning = status === 'in_progress' && this.turns.isOpen;
    this.#host.emit({ type: 'activity', activity: isRunning ? { kind: 'compacting' } : undefined });
    if (status === 'completed') addNotice(this.#host, 'info', 'The context was compacted.');
    if (status === 'failed')
      addNotice(this.#host, 'warning', `The context could not be compacted: ${string(error) ?? 'no reason given'}`);
  }

  #updateTodos(params: Fields): void {
    this.#todos = mergedTodos(this.#todos, params);
    this.#root?.transcript.plan({ entries: this.#todos });
  }
}
