import './usage.css';
import { useState } from 'react';
import { runtimeTimeZone } from '../../protocol/time-zone.ts';
import type { UsageReport } from '../../protocol/usage.ts';
import { agentList, client, threadList, useShortPath } from '../connection/daemon.ts';
import { TopBar } from '../shell/TopBar.tsx';
import { Button } from '../ui/Button.tsx';
import { formatCompact, formatTime } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { costOf, Days, type Measure, Shares } from './charts.tsx';

const PERIODS = { 7: '7 days', 30: '30 days', 90: '90 days', 365: 'Year' };
const MEASURES = { tokens: 'Tokens', costUsd: 'Cost' };

export function Usage() {
  const [days, setDays] = useState('30');
  const [measure, setMeasure] = useState<Measure>('tokens');
  const [machine, setMachine] = useState('');
  const machines = useStore(threadList, (list) => list.machines) ?? [];
  const places = Object.fromEntries([['', 'This machine'], ...machines.map(({ name }) => [name, name])]);
  // This value changes when a turn ends or a session is imported, which reloads the report.
  const lastActivity = useStore(threadList, ({ threads }) => `${threads?.[0]?.updatedAt} ${threads?.length}`);
  const { value, error } = useAsync(() => {
    const timeZone = runtimeTimeZone();
    return client.call('getUsage', { days: Number(days), timeZone, machine: machine || undefined });
  }, [days, machine, lastActivity]);
  return (
    <div className="page">
      <TopBar>
        <h1 className="usage-title">Usage</h1>
      </TopBar>
      <div className="usage">
        <div className="column">
          <div className="usage-choices">
            <Choices name="Period" choices={PERIODS} chosen={days} choose={setDays} />
            {machines.length > 0 && <Choices name="Machine" choices={places} chosen={machine} choose={setMachine} />}
            <Choices name="Chart" choices={MEASURES} chosen={measure} choose={(id) => setMeasure(id as Measure)} />
          </div>
          {error && <p role="alert">{error}</p>}
          {value && !error && <Report report={value} measure={measure} />}
        </div>
      </div>
    </div>
  );
}

function Choices(props: { name: string; choices: Record<string, string>; chosen: string; choose(id: string): void }) {
  return (
    <fieldset aria-label={props.name}>
      {Object.entries(props.choices).map(([id, label]) => (
        <Button key={id} look="quiet" aria-pressed={id === props.chosen} onClick={() => props.choose(id)}>
          {label}
        </Button>
      ))}
    </fieldset>
  );
}

function Report({ report, measure }: { report: UsageReport; measure: Measure }) {
  const { total, days, projects, agents, models, limits } = report;
  const shortPath = useShortPath();
  const known = useStore(agentList)?.agents;
  const labelOf = (agent: string) => known?.find(({ name }) => name === agent)?.label ?? agent;
  const figures = {
    Cost: costOf(total),
    Input: formatCompact(total.inputTokens),
    Output: formatCompact(total.outputTokens),
    Cache: formatCompact(total.cacheReadTokens + total.cacheWriteTokens),
  };
  return (
    <>
      {agents.length ? (
        <>
          <dl className="usage-totals">
            {Object.entries(figures).map(([name, figure]) => (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{figure}</dd>
              </div>
            ))}
          </dl>
          <Days days={days} measure={measure} />
        </>
      ) : (
        <p className="empty">No agent has reported any usage in this period.</p>
      )}
      {limits.length > 0 && <Limits limits={limits} labelOf={labelOf} />}
      <Shares of="Project" shares={projects} measure={measure} labelOf={shortPath} />
      <Shares of="Agent" shares={agents} measure={measure} labelOf={labelOf} />
      <Shares of="Model" shares={models} measure={measure} />
      <p className="muted usage-note">
        A cost is the agent's own estimate, also on a subscription, and not a bill.
        {total.unpricedTokens > 0 && ` ${formatCompact(total.unpricedTokens)} tokens came with no price.`}
      </p>
    </>
  );
}

function Limits({ limits, labelOf }: { limits: UsageReport['limits']; labelOf(agent: string): string }) {
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">Plan limit</th>
          <th scope="col">Used</th>
          <th scope="col">Resets</th>
        </tr>
      </thead>
      <tbody>
        {limits.map(({ agent, name, usedPercent, resetsAt, reportedAt }) => (
          <tr key={`${agent} ${name}`}>
            <th scope="row">
              {labelOf(agent)}, {name} <span className="muted figure">as of {formatTime(reportedAt)}</span>
              <span className={`usage-bar full ${(usedPercent ?? 0) >= 80 ? 'tone-waiting' : ''}`}>
                <span style={{ width: `${Math.min(100, usedPercent ?? 0)}%` }} />
              </span>
            </th>
            <td>{usedPercent === undefined ? 'unknown' : `${Math.round(usedPercent)}%`}</td>
            <td>{resetsAt ? formatTime(resetsAt) : 'unknown'}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
