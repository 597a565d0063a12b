// Finds the agents' sessions, and runs one import at a time.

import { randomUUID } from 'node:crypto';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import pLimit from 'p-limit';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { AgentProblem, FoundSession, ImportJob, ListedSession } from '../../protocol/imports.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import { titleFrom } from '../../protocol/title.ts';
import { ownerOf, turnCounts } from '../../store/session-store.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Agent } from '../agents/agents.ts';
import { hasNewEntries, importInOrder, isBehind } from './auto-import.ts';
import { importSession, type Outcome } from './import-session.ts';
import { ImporterProcess } from './importer-process.ts';
import { findParallelWork } from './parallel-work.ts';
import type { Parts } from './parts.ts';

const MAX_KEPT_JOBS = 20;
/** How long `get` waits for a running import to end. It sets how often a polling client sees progress. */
const POLL_WAIT_MS = 250;

interface Job {
  shown: ImportJob;
  importers: Importers;
  ended: Promise<void>;
}

/** One process for each agent, started when it is first needed. */
class Importers {
  readonly #parts: Parts;
  readonly #open = new Map<string, ImporterProcess>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  of(agent: string): ImporterProcess {
    const { agents, paths } = this.#parts;
    const importer = this.#open.get(agent) ?? new ImporterProcess(agents.get(agent).launch, paths);
    this.#open.set(agent, importer);
    return importer;
  }

  /** Closes that agent's importer, or all of them if no agent is given. */
  async close(agent?: string): Promise<void> {
    const closing = [...this.#open].filter(([name]) => name === (agent ?? name));
    for (const [name] of closing) this.#open.delete(name);
    await Promise.all(closing.map(([, importer]) => importer.close()));
  }
}

export class Imports {
  readonly #parts: Parts;
  readonly #jobs = new Map<string, Job>();
  readonly #queue = pLimit(1);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list({ agent }: Input<'listSessions'>): Promise<Output<'listSessions'>> {
    const importers = new Importers(this.#parts);
    return this.#find(importers, agent).finally(() => void importers.close());
  }

  async start({ agent, sessions: wanted }: Input<'startImport'>): Promise<ImportJob> {
    const importers = new Importers(this.#parts);
    try {
      const { sessions, problems } = await this.#find(importers, agent);
      const chosen = wanted
        ? [...new Set(wanted.map((part) => oneOf(sessions, part, problems)))]
        : sessions.filter(({ state }) => state !== 'owned');
      const shown: ImportJob = {
        id: randomUUID(),
        state: 'running',
        total: chosen.length,
        finished: 0,
        results: [],
        problems,
      };
      const ended = this.#queue(() => this.#run(shown, importers, chosen));
      this.#jobs.set(shown.id, { shown, importers, ended });
      for (const id of [...this.#jobs.keys()].slice(0, -MAX_KEPT_JOBS)) this.#jobs.delete(id);
      return shown;
    } catch (error) {
      await importers.close();
      throw error;
    }
  }

  async get(id: string, from = 0): Promise<ImportJob> {
    const { shown, ended } = this.#job(id);
    await settlesWithin(systemClock, POLL_WAIT_MS, ended);
    return { ...shown, results: shown.results.slice(from) };
  }

  async cancel(id: string): Promise<void> {
    const { shown, importers } = this.#job(id);
    if (shown.state === 'running') shown.state = 'cancelled';
    await importers.close();
  }

  #job(id: string): Job {
    const job = this.#jobs.get(id);
    if (job) return job;
    throw new AfterturnError(
      'not_found',
      `There is no import ${id}; a restart of the daemon ends all imports. Import again to continue where it stopped.`,
    );
  }

  async #find(importers: Importers, only?: string): Promise<Output<'listSessions'>> {
    const { agents } = this.#parts;
    const canImport = ({ adapter }: Agent) => adapter.canImport;
    const named = only === undefined ? undefined : agents.get(only);
    if (named && !canImport(named))
      throw new AfterturnError('unsupported', `${named.info.label}'s sessions cannot be imported.`);
    const names = only ? [only] : agents.list().flatMap(({ name }) => (canImport(agents.get(name)) ? name : []));
    const problems: AgentProblem[] = [];
    const lists = await Promise.all(
      names.map(async (agent) => {
        const listed: ListedSession[] = [];
        try {
          for (const found of await importers.of(agent).list()) listed.push(await this.#listed(agent, found));
        } catch (error) {
          problems.push({ agent, message: messageOf(error) });
        }
        return listed;
      }),
    );
    // Two profiles of an agent can share their sessions. These are listed under the first profile.
    const reversed = lists.flat().reverse();
    const sessions = new Map(reversed.map((session) => [session.id, session]));
    return { sessions: [...sessions.values()].sort((a, b) => b.updatedAt - a.updatedAt), problems };
  }

  async #listed(agent: string, found: FoundSession): Promise<ListedSession> {
    const session = { ...found, title: titleFrom({ text: found.title, attachments: [] }) };
    const { id, cwd, updatedAt } = session;
    const { threadId, leftAt } = ownerOf(this.#parts.store.db, id) ?? {};
    if (!threadId) return { ...session, agent, state: 'new' };
    const changed = await (leftAt
      ? hasNewEntries(this.#parts, agent, { id, cwd, since: leftAt, withSubagents: false })
      : (await findParallelWork(this.#parts, threadId)).length || isBehind(this.#parts, threadId, updatedAt));
    // There can be thousands of sessions, and some checks are synchronous, so other requests are served in between.
    await letOthersRun();
    // The session was continued after its thread left it, so only a new thread can show that work.
    if (changed && leftAt) return { ...session, agent, state: 'new' };
    return { ...session, agent, threadId, state: changed ? 'changed' : 'owned' };
  }

  /** Imports the terminal work that needs threads of its own. Returns no outcomes if there is none. */
  async #importParallelWork(threadId?: string): Promise<Outcome[]> {
    if (!threadId || !(await findParallelWork(this.#parts, threadId)).length) return [];
    const { turns, problem, asideIds = [] } = await importInOrder(this.#parts, threadId);
    if (problem) throw new Error(problem);
    const { db } = this.#parts.store;
    const outcomes: Outcome[] = [];
    for (const id of asideIds)
      outcomes.push({ outcome: 'imported', turns: turnCounts(db, id).all, skipped: {}, threadId: id });
    return turns ? [...outcomes, { outcome: 'updated', turns, skipped: {}, threadId }] : outcomes;
  }

  async #run(job: ImportJob, importers: Importers, sessions: ListedSession[]): Promise<void> {
    const { db } = this.#parts.store;
    for (const listed of sessions) {
      const { id, agent, title } = listed;
      // An import of the thread's terminal work may be running.
      if (listed.threadId) await this.#parts.gate.inOrder(listed.threadId, () => {});
      if (job.state !== 'running') break;
      job.current = { title, turns: 0, fraction: 0 };
      try {
        // Another import may have given the session a thread since it was listed.
        const owner = ownerOf(db, id);
        const session = { ...listed, threadId: owner?.leftAt ? undefined : owner?.threadId };
        const onProgress = (turns: number, fraction: number) => {
          job.current = { title, turns, fraction };
        };
        const outcomes = await this.#importParallelWork(session.threadId);
        if (!outcomes.length) outcomes.push(await importSession(this.#parts, importers.of(agent), session, onProgress));
        job.results.push(...outcomes.map((outcome) => ({ id, agent, title, ...outcome })));
      } catch (error) {
        if (job.state !== 'running') break;
        job.results.push({ id, agent, title, outcome: 'failed', turns: 0, skipped: {}, problem: messageOf(error) });
        await importers.close(agent);
      }
      job.finished++;
    }
    await importers.close();
    job.current = undefined;
    if (job.state === 'running') job.state = 'done';
  }
}

function oneOf(sessions: ListedSession[], part: string, problems: AgentProblem[]): ListedSession {
  const exact = sessions.filter(({ id }) => id === part);
  const [found, another] = exact.length ? exact : sessions.filter(({ id }) => id.includes(part));
  if (another)
    throw new AfterturnError('invalid_input', `Several sessions have "${part}" in their id. Give more of the id.`);
  if (found) return found;
  const unlisted = problems
    .map(({ agent, message }) => ` The sessions of ${agent} could not be listed: ${message}`)
    .join('');
  throw new AfterturnError('not_found', `There is no session ${part}. \`afterturn import\` lists them.${unlisted}`);
}
