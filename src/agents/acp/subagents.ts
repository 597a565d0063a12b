// Shows child sessions as tasks with their own transcripts. A task has its session's id, so a resumed one reopens.
import { type Fields, fields, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import { type Host, remember, textOf } from './frames.ts';
import { outcomeOf } from './outcome.ts';
import type { Requests } from './requests.ts';
import { Session } from './session.ts';
import type { Tasks } from './tasks.ts';

interface Subagent {
  session: Session;
  title: string;
  detail?: string;
  parentId?: string;
}

export class Subagents {
  readonly #host: Host;
  readonly #tasks: Tasks;
  readonly #requests: Requests;
  readonly #known = new Map<string, Subagent>();

  constructor(host: Host, tasks: Tasks, requests: Requests) {
    this.#host = host;
    this.#tasks = tasks;
    this.#requests = requests;
  }

  find(sessionId: unknown): Session | undefined {
    return this.#known.get(string(sessionId) ?? '')?.session;
  }

  update(parent: Session, { sessionId, title, description, state }: Fields): void {
    const id = string(sessionId);
    if (!id) return;
    let session = this.find(id);
    if (!session) {
      session = new Session(id, this.#host, this.#tasks, id);
      const about = { title: oneLine(string(title) ?? 'Subagent'), detail: string(description) };
      const isOver = (old: Subagent) => !this.#tasks.isRunning(old.session.id);
      remember(this.#known, id, { session, ...about, parentId: parent.taskId }, isOver);
      this.stateChanged(session, { state: 'running' });
    }
    session.listBackground(fields(state).background);
    this.stateChanged(session, fields(state));
  }

  stateChanged(session: Session, state: Fields): void {
    const { id } = session;
    const known = this.#known.get(id);
    if (!known) return;
    const { title, detail, parentId } = known;
    if (state.state === 'running' || state.state === 'requires_action')
      return this.#tasks.start({ id, kind: 'subagent', title, detail, parentId }, [
        'session/cancel',
        { sessionId: id },
      ]);
    if ((state.state !== 'idle' && state.state !== 'unknown') || !this.#tasks.isRunning(id)) return;
    const { status, failure } = outcomeOf(state, this.#host);
    const problem = state.state === 'unknown' ? 'The agent lost track of it.' : failure?.message;
    this.#requests.withdraw(({ taskId }) => taskId === id);
    this.#tasks.end(id, {
      status: problem ? 'failed' : status === 'cancelled' ? 'stopped' : status,
      summary: problem ?? string(session.transcript.report),
    });
    session.reset();
  }

  /** Shows a message to this subagent. The sending session also reports the message, and that copy is ignored. */
  addMessage(session: Session, { senderSessionId, content }: Fields): void {
    const text = textOf(content);
    if (!text || senderSessionId === session.id) return;
    session.transcript.closeProse();
    const item = { id: this.#host.newId(), taskId: session.id, text, attachments: [] };
    this.#host.emit({ type: 'item.added', item: { ...item, kind: 'user', status: 'completed' } });
  }
}
