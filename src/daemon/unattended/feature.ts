// The limits of unattended work. Their rules are in thread/allowance.ts, thread/pause.ts and thread/unattended.ts.
import { AfterturnError } from '../../protocol/errors.ts';
import type { ThreadLimits } from '../../protocol/unattended.ts';
import { hasUnknownCost, isOfPlan, limitsOf, rootOf, threadUsdOf } from '../../thread/allowance.ts';
import type { Spending } from '../../thread/meter.ts';
import { summaryOf } from '../../thread/status.ts';
import type { Agents } from '../agents/agents.ts';
import type { Feature } from '../core/feature.ts';
import { requireTrust } from '../trust/trust.ts';
import { Resumer, type ResumerParts } from './resumer.ts';

type Parts = ResumerParts & { agents: Agents; spending: Spending };

export function unattendedFeature(parts: Parts) {
  const { engine, gate, store, agents, spending } = parts;
  const resumer = new Resumer(parts);
  const rootHead = (threadId: string) => rootOf(engine.state(threadId), { stateOf: (id) => engine.find(id) }).head;

  function getLimits({ threadId }: { threadId: string }): ThreadLimits {
    const head = rootHead(threadId);
    const day = spending.today();
    return {
      threadId: head.id,
      own: head.meter?.limits ?? {},
      defaults: limitsOf({}, spending),
      turns: head.unattended?.turns ?? 0,
      threadUsd: threadUsdOf(head),
      dayUsd: day.usd,
      hasUnknownThreadCost: !!head.meter?.hasUnpriced || hasUnknownCost({ ...head, meter: undefined }, spending),
      hasUnknownDayCost: day.hasUnpriced,
    };
  }

  const calls = {
    getLimits,

    async setLimits({ threadId, ...change }) {
      if (change.fallbackAgent) agents.get(change.fallbackAgent);
      const { id } = rootHead(threadId);
      await gate.admit(id, 'setLimits', () => {
        const given = Object.entries(change).filter(([, value]) => value !== undefined);
        const all = Object.entries({ ...engine.state(id).head.meter?.limits, ...Object.fromEntries(given) });
        engine.act(id, { type: 'setLimits', limits: Object.fromEntries(all.filter(([, value]) => value !== null)) });
      });
      return getLimits({ threadId });
    },

    async goOn({ threadId, pauseId, agent, mode }) {
      if (mode !== undefined && !agent)
        throw new AfterturnError('invalid_input', 'A mode can be given only together with another agent.');
      const own = engine.state(threadId).head;
      const pause = own.unattended?.pause;
      if (!pause) throw new AfterturnError('already_closed', 'This thread is not paused at a limit.');
      if ((pauseId ?? pause.id) !== pause.id)
        throw new AfterturnError('already_closed', `That pause is over, and there is a new one. ${pause.reason}`);
      const root = rootHead(threadId);
      const rootPause = root.unattended?.pause;
      const top = rootPause ? { id: root.id, pauseId: rootPause.id } : { id: threadId, pauseId: pause.id };
      // An untrusted folder would drop the waiting wakes, so the user is asked first.
      if (agent) await parts.calls.updateThread({ threadId: pause.childId ?? threadId, agent, mode });
      else requireTrust(store, agents.get(own.agent), own.cwd);
      // Another agent has another plan, so no limit has to be lifted.
      const byUser = agent && agent !== pause.agent && pause.limits.every(isOfPlan) ? undefined : true;
      await gate.submit(top.id, { type: 'goOn', pauseId: top.pauseId, byUser });
      return summaryOf(engine.state(threadId));
    },
  } satisfies Feature['calls'];

  return {
    calls,
    start: () => resumer.start(),
    // A pause ends if the config lifts its limit, as it does when the thread's own limits do.
    reconfigure(before) {
      if (JSON.stringify(before.unattended) === JSON.stringify(parts.config.current.unattended)) return;
      for (const { id, unattended } of store.heads.leading())
        if (unattended?.pause)
          calls
            .setLimits({ threadId: id })
            .catch((error: unknown) => parts.log(`cannot apply the new limits to thread ${id}`, error));
    },
    observe({ before, state, deleted }) {
      if (deleted || before?.head !== state.head) resumer.follow(state.head.id, deleted ? undefined : state.head);
    },
    stop: () => resumer.close(),
  } satisfies Feature;
}
