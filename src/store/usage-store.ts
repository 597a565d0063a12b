import { createHash } from 'node:crypto';
import type { Usage } from '../protocol/records.ts';
import type { PlanLimit, Totals, UsageReport } from '../protocol/usage.ts';
import type { Database } from './database.ts';

/** Usage is summed per quarter hour, because midnight falls on a quarter hour in every time zone. */
export const SLOT_MS = 15 * 60_000;

export type Sums = Omit<Totals, 'tokens' | 'costUsd'> & { costUsd: number };

export class UsageStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(at: number, project: string, agent: string, usage: Usage): void {
    const counts = [usage.inputTokens, usage.outputTokens, usage.cacheReadTokens, usage.cacheWriteTokens].map(counted);
    const tokens = counts.reduce((sum, count) => sum + count);
    const cost = counted(usage.costUsd);
    if (!tokens && !cost) return;
    this.#db.run(
      `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         input = input + excluded.input, output = output + excluded.output, cache_read = cache_read + excluded.cache_read,
         cache_write = cache_write + excluded.cache_write, cost = cost + excluded.cost, unpriced = unpriced + excluded.unpriced`,
      at - (at % SLOT_MS),
      project,
      agent,
      String(usage.model ?? 'unknown'),
      ...counts,
      cost,
      usage.costUsd === undefined ? tokens : 0,
    );
  }

  /** Marks a model call as counted. Returns false if it had been counted already. */
  claim(call: string): boolean {
    const sql = 'INSERT INTO counted_calls VALUES (?) ON CONFLICT DO NOTHING RETURNING hash';
    return Boolean(this.#db.get(sql, hashOf(call)));
  }

  hasCounted(call: string): boolean {
    return Boolean(this.#db.get('SELECT 1 FROM counted_calls WHERE hash = ?', hashOf(call)));
  }

  /** Returns the sums by project, agent and model for the slots that begin in this period. */
  between(from: number, to: number): (Sums & { project: string; agent: string; model: string })[] {
    return this.#db.all(
      `SELECT project, agent, model, total(input) AS inputTokens, total(output) AS outputTokens,
         total(cache_read) AS cacheReadTokens, total(cache_write) AS cacheWriteTokens, total(cost) AS costUsd,
         total(unpriced) AS unpricedTokens
       FROM usage WHERE slot >= ? AND slot < ? GROUP BY project, agent, model`,
      from,
      to,
    );
  }

  /** Stores reported plan limits. Limits that the report leaves out keep their last value. */
  noteLimits(reportedAt: number, agent: string, limits: PlanLimit[]): void {
    for (const limit of limits) {
      const json = JSON.stringify({ ...limit, agent, reportedAt });
      this.#db.run('INSERT OR REPLACE INTO plan_limits VALUES (?, ?, ?)', agent, String(limit.name), json);
    }
  }

  limits(): UsageReport['limits'] {
    return this.#db.all<{ json: string }>('SELECT json FROM plan_limits').map((row) => JSON.parse(row.json));
  }
}

/** The hash has 52 bits, so that a JavaScript number holds it exactly. */
const hashOf = (call: string) => Number.parseInt(createHash('sha256').update(call).digest('hex').slice(0, 13), 16);

/** A figure that an agent left out or garbled must not fail the commit of its turn. */
function counted(figure: number | undefined): number {
  return Number.isFinite(figure) ? Math.max(0, figure as number) : 0;
}
