// Turns Codex's frames into events, with no I/O. This file routes each frame to its thread.

import type { Decided } from '../../../protocol/events.ts';
import { firstTimeFilter } from '../../common/first-times.ts';
import { serverFailed, serverSignedOut } from '../../common/notice.ts';
import type { Notification, ServerRequest, ThreadItem } from '../wire.ts';
import type { CodexThread } from './codex-thread.ts';
import type { Output } from './output.ts';
import { type Answered, Requests } from './requests.ts';
import { RootThread } from './root-thread.ts';
import { type Origin, Subagent, subagentsIn } from './subagent.ts';

const MAX_EARLY_FRAMES = 1000;

export class Translator {
  readonly #out: Output;
  readonly #requests: Requests;
  readonly #threads = new Map<string, CodexThread>();
  readonly #resumed: boolean;
  readonly #isNew = firstTimeFilter();
  /** Frames of threads that are not known yet. A subagent can send frames before the call that created it ends. */
  #early: Notification[] = [];
  #root?: RootThread;

  constructor(out: Output, resumed: boolean) {
    this.#out = out;
    this.#requests = new Requests(out);
    this.#resumed = resumed;
  }

  adoptRoot(threadId: string): RootThread {
    this.#root = new RootThread(this.#out, threadId, this.#requests);
    this.#adopt(this.#root);
    return this.#root;
  }

  notified(frame: Notification): void {
    const threadId = frame.params?.threadId;
    const thread = threadId ? this.#threads.get(threadId) : undefined;
    if (threadId && !thread) {
      if (this.#early.push(frame) > MAX_EARLY_FRAMES) this.#early.shift();
      return;
    }
    // The item's id is read first, because handling the item's end removes it from the transcript.
    const ending = frame.method === 'item/completed' ? frame.params.item : undefined;
    const itemId = ending && thread?.transcript.tools.get(ending.id)?.id;
    if (!thread?.take(frame)) this.#takeOther(frame, thread);
    else if (ending) this.#registerSubagents(ending, thread, itemId);
  }

  asked(request: ServerRequest): boolean {
    const { threadId } = request.params;
    if (!threadId || !this.#root) return false;
    const thread =
      this.#threads.get(threadId) ?? this.#register(threadId, { parent: this.#root, title: 'Subagent' }, true);
    return this.#requests.open(request, thread.transcript, () => thread.beforeOutput());
  }

  answer(requestId: string, answer: Decided): Answered {
    return this.#requests.answer(requestId, answer);
  }

  savesGrant(requestId: string): boolean {
    return this.#requests.savesGrant(requestId);
  }

  stopTask(taskId: string): void {
    for (const thread of this.#threads.values()) {
      if (thread instanceof Subagent && thread.task.id === taskId) thread.stop();
      else thread.shells.stop(taskId);
    }
  }

  #takeOther({ method, params }: Notification, thread?: CodexThread): void {
    const root = thread === this.#root ? this.#root : undefined;
    const taskId = thread?.transcript.taskId;
    const warnOnce = (text: string) => this.#isNew(text) && this.#out.notice('warning', text, taskId);
    if (method === 'serverRequest/resolved') this.#requests.resolved(params.requestId);
    else if (method === 'thread/goal/updated') root?.goalChanged(params.goal);
    else if (method === 'thread/goal/cleared') root?.goalChanged(null);
    else if (method === 'account/rateLimits/updated') this.#root?.limitsChanged(params.rateLimits);
    else if (method === 'warning') warnOnce(params.message);
    else if (method === 'model/rerouted')
      warnOnce(`The provider answered with ${params.toModel}, not ${params.fromModel}.`);
    else if (method === 'thread/closed') {
      if (thread instanceof Subagent) thread.closed();
    } else if (method === 'configWarning') {
      // Codex repeats these warnings at every start, so they are shown only for a new session.
      if (!this.#resumed) warnOnce([params.summary, params.details].filter(Boolean).join('\n'));
    } else if (method === 'mcpServer/startupStatus/updated') {
      const { name, error } = params;
      if (error) warnOnce(error.includes('codex mcp login') ? serverSignedOut(name, 'Codex') : serverFailed(name));
    } else if (method === 'hook/completed') {
      const problems = params.run.entries.filter(({ kind }) => kind !== 'context');
      for (const { text } of problems) thread?.warn(`A hook said: ${text}`);
    } else if (method === 'item/autoApprovalReview/completed') {
      const { status, rationale } = params.review;
      if (status === 'denied')
        this.#out.notice('warning', `Codex's reviewer denied an action. ${rationale ?? ''}`, taskId);
    } else if (this.#isNew(method)) this.#out.to.log(`skipped ${method}`);
  }

  #registerSubagents(item: ThreadItem, parent: CodexThread, itemId?: string): void {
    for (const { threadId, spawned, ...about } of subagentsIn(item))
      this.#register(threadId, { ...about, parent, itemId }, spawned);
  }

  /** Registers a subagent. One that an earlier process started is registered when a call next refers to it. */
  #register(threadId: string, origin: Origin, running: boolean): CodexThread {
    const known = this.#threads.get(threadId);
    if (known || !this.#root) return known ?? origin.parent;
    const subagent = new Subagent(this.#out, threadId, origin, this.#root.tally);
    if (running) subagent.begin();
    this.#adopt(subagent);
    return subagent;
  }

  #adopt(thread: CodexThread): void {
    this.#threads.set(thread.id, thread);
    const own = this.#early.filter(({ params }) => params.threadId === thread.id);
    this.#early = this.#early.filter(({ params }) => params.threadId !== thread.id);
    for (const frame of own) this.notified(frame);
  }
}
