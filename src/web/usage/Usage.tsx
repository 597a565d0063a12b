import './usage.css';
import { useState } from 'react';
import { runtimeTimeZone } from '../../protocol/time-zone.ts';
import type { UsageReport } from '../../protocol/usage.ts';
import { agentList, client, threadList, useShortPath } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { TopBar } from '../shell/TopBar.tsx';
import { Button } from '../ui/Button.tsx';
import { formatCompact, formatTime } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { costOf, Days, type Measure, Shares } from './charts.tsx';
import { LimitBar } from './LimitBar.tsx';

const PERIODS = { 7: t('7 days'), 30: t('30 days'), 90: t('90 days'), 365: t('Year') };
const MEASURES = { tokens: t('Tokens'), costUsd: t('Cost') };

export function Usage() {
  const [days, setDays] = useState('30');
  const [measure, setMeasure] = useState<Measure>('tokens');
  const [machine, setMachine] = useState('');
  const machines = useStore(threadList, (list) => list.machines) ?? [];
  const places = Object.fromEntries([['', t('This machine')], ...machines.map(({ name }) => [name, name])]);
  // This value changes when a turn ends or a session is imported, which reloads the report.
  const lastActivity = useStore(threadList, ({ threads }) => `${threads?.[0]?.updatedAt} ${threads?.length}`);
  const { value, error } = useAsync(() => {
    const timeZone = runtimeTimeZone();
    return client.call('getUsage', { days: Number(days), timeZone, machine: machine || undefined });
  }, [days, machine, lastActivity]);
  return (
    <div className="page">
      <TopBar>
        <h1 className="usage-title">{t('Usage')}</h1>
      </TopBar>
      <div className="usage">
        <div className="column">
          <div className="usage-choices">
            <Choices name={t('Period')} choices={PERIODS} chosen={days} choose={setDays} />
            {machines.length > 0 && (
              <Choices name={t('Machine')} choices={places} chosen={machine} choose={setMachine} />
            )}
            <Choices name={t('Chart')} choices={MEASURES} chosen={measure} choose={(id) => setMeasure(id as Measure)} />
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
  const figures = [
    [t('Cost'), costOf(total)],
    [t('Input'), formatCompact(total.inputTokens)],
    [t('Output'), formatCompact(total.outputTokens)],
    [t('Cache'), formatCompact(total.cacheReadTokens + total.cacheWriteTokens)],
  ];
  return (
    <>
      {agents.length ? (
        <>
          <dl className="usage-totals">
            {figures.map(([name, figure]) => (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{figure}</dd>
              </div>
            ))}
          </dl>
          <Days days={days} measure={measure} />
        </>
      ) : (
        <p className="empty">{t('No agent has reported any usage in this period.')}</p>
      )}
      {limits.length > 0 && <Limits limits={limits} labelOf={labelOf} />}
      <Shares of={t('Project')} label={t('By project')} shares={projects} measure={measure} labelOf={shortPath} />
      <Shares of={t('Agent')} label={t('By agent')} shares={agents} measure={measure} labelOf={labelOf} />
      <Shares of={t('Model')} label={t('By model')} shares={models} measure={measure} />
      <p className="muted usage-note">
        {t("A cost is the agent's own estimate, also on a subscription, and not a bill.")}
        {total.unpricedTokens > 0 &&
          ` ${t('{tokens} tokens came with no price.', { tokens: formatCompact(total.unpricedTokens) })}`}
      </p>
    </>
  );
}

function Limits({ limits, labelOf }: { limits: UsageReport['limits']; labelOf(agent: string): string }) {
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">{t('Plan limit')}</th>
          <th scope="col">{t('Used')}</th>
          <th scope="col">{t('Resets')}</th>
        </tr>
      </thead>
      <tbody>
        {limits.map(({ agent, name, usedPercent, resetsAt, reportedAt }) => (
          <tr key={`${agent} ${name}`}>
            <th scope="row">
              {t('{agent}, {limit}', { agent: labelOf(agent), limit: name })}{' '}
              <span className="muted figure">{t('as of {time}', { time: formatTime(reportedAt) })}</span>
              <LimitBar usedPercent={usedPercent} />
            </th>
            <td>{usedPercent === undefined ? t('unknown') : `${Math.round(usedPercent)}%`}</td>
            <td>{resetsAt ? formatTime(resetsAt) : t('unknown')}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
