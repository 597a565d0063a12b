// Carries out the runner's calls and the translator's actions on one Codex process.
import { messageOf } from '../../protocol/errors.ts';
import type { Decided, OutgoingMessage } from '../../protocol/events.ts';
import type { Settings } from '../../protocol/records.ts';
import type { AgentContext, Connection } from '../adapter.ts';
import { contentOf } from '../common/attachments.ts';
import { slashCommandIn } from '../common/slash-command.ts';
import type { AppServer } from './app-server.ts';
import { skillsIn } from './catalog.ts';
import { Delivery } from './delivery.ts';
import { type CodexInspector, inspectorOf } from './inspector.ts';
import { readRollout, reviewCalls } from './rollout.ts';
import type { SessionSettings } from './session.ts';
import { changeGoal, turnCallOf } from './slash.ts';
import { messageClientId } from './translate/client-ids.ts';
import type { Action } from './translate/output.ts';
import type { RootThread } from './translate/root-thread.ts';
import type { Translator } from './translate/translator.ts';
import { WAKE_TOOL } from './translate/wakes.ts';
import type { Input } from './wire.ts';

interface Parts {
  context: AgentContext;
  server: AppServer;
  translator: Translator;
  settings: SessionSettings;
  threadId: string;
}

export class CodexConnection implements Connection {
  readonly inspector: CodexInspector;
  readonly keeping: Connection['keeping'] = {
    isHelper: ({ command }) => command.includes('codex-code-mode-host --listen'),
    savesGrant: (requestId) => this.#parts.translator.savesGrant(requestId),
  };
  readonly #parts: Parts;
  readonly #root: RootThread;
  readonly #delivery: Delivery;
  #chosen: Settings;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.inspector = inspectorOf(parts.server, parts.threadId, parts.context);
    this.#chosen = parts.context.settings;
    this.#root = parts.translator.adoptRoot(parts.threadId);
    this.#delivery = new Delivery(parts.server, this.#root, parts.context);
  }

  async send({ id, steer, ...content }: OutgoingMessage): Promise<void> {
    const { server, threadId } = this.#parts;
    const slash = content.attachments.length ? undefined : slashCommandIn(content.text);
    if (slash?.name === 'goal') return this.#root.runGoalCommand(id, changeGoal(server, threadId, slash.rest));
    await this.inspector
      .applySignIns()
      ?.catch((error) => this.#parts.context.log('Codex did not apply a sign-in', error));
    const call = slash && turnCallOf(slash);
    const input = call ? [] : await this.#inputOf({ id, steer, ...content });
    return this.#delivery.send({ clientId: messageClientId(id), input, steer, call });
  }

  withdraw(messageId: string): Promise<void> {
    return this.#delivery.withdraw(messageClientId(messageId));
  }

  async interrupt(): Promise<void> {
    this.#root.stop();
  }

  async stopTask(taskId: string): Promise<void> {
    this.#parts.translator.stopTask(taskId);
  }

  async answer(requestId: string, answer: Decided): Promise<void> {
    const { context, server, translator } = this.#parts;
    const { note, mode, response } = translator.answer(requestId, answer);
    if (mode) {
      await this.configure({ ...this.#chosen, mode });
      context.emit({ type: 'settings.changed', settings: { mode } });
    }
    // The note goes before the response, so that the model's next request already includes the reason for a denial.
    if (note)
      await this.#delivery.send({ clientId: note.clientId, input: [{ type: 'text', text: note.text }], steer: true });
    if (response) server.respond(response.id, response.result);
  }

  async configure(settings: Settings): Promise<void> {
    this.#chosen = settings;
    if (await this.#parts.settings.apply(settings)) this.#root.restartTurn();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#delivery.close();
    await this.#parts.server.end();
  }

  perform(action: Action): void {
    if (this.#closed) return;
    this.#execute(action).catch((error) => this.#parts.context.log(`Codex refused ${action.type}`, error));
  }

  async #execute(action: Action): Promise<unknown> {
    const { server, threadId } = this.#parts;
    switch (action.type) {
      case 'advance':
        return this.#delivery.advance();
      case 'turnOver':
        return this.#delivery.turnOver(action);
      case 'echoed':
        return this.#delivery.echoed(action.clientId);
      case 'interrupt':
        return server.call('turn/interrupt', { threadId: action.threadId, turnId: action.turnId });
      case 'pauseGoal':
        return changeGoal(server, threadId, 'pause');
      case 'reviewed':
        return this.#countReview(action.turnId);
      case 'wake': {
        const toolOutput = { name: WAKE_TOOL, output: action.text };
        return server
          .call('turn/start', { threadId, input: [], toolOutput })
          .catch((error) => this.#root.wakeRefused(messageOf(error)));
      }
      case 'terminals': {
        const terminals = await server.list('thread/backgroundTerminals/list', { threadId: action.threadId });
        const toEnd = action.selectToEnd(new Set(terminals.map(({ itemId }) => itemId)));
        const end = (processId: string) =>
          server.call('thread/backgroundTerminals/terminate', { threadId: action.threadId, processId });
        return Promise.all(terminals.filter(({ itemId }) => toEnd.includes(itemId)).map((one) => end(one.processId)));
      }
    }
  }

  async #countReview(turnId: string): Promise<void> {
    const { context, server, threadId } = this.#parts;
    const { thread } = await server.call('thread/read', { threadId });
    const facts = (await readRollout(thread.path)).turns.get(turnId);
    // The review's model is left out, because the next turn would report it as its own.
    for (const { call, usage } of await reviewCalls(turnId, facts, context.launch.env))
      this.#root.tally.count(call, { ...usage, model: undefined });
  }

  async #inputOf(message: OutgoingMessage): Promise<Input[]> {
    const { context, server } = this.#parts;
    const { text, images } = await contentOf(message, context);
    const name = slashCommandIn(text)?.name;
    const skill = name && (await skillsIn(server, context.cwd)).find((offered) => offered.name === name);
    const input = images.map(
      ({ mediaType, base64 }): Input => ({ type: 'image', url: `data:${mediaType};base64,${base64}` }),
    );
    if (text) input.push({ type: 'text', text: skill ? `$${text.slice(1)}` : text });
    if (skill) input.push({ type: 'skill', name: skill.name, path: skill.path });
    return input;
  }
}
