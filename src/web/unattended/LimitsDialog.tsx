import './unattended.css';
import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { ThreadLimits } from '../../protocol/unattended.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { formatCost } from '../ui/format.ts';
import { Problem } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';

interface Props {
  threadId: string;
  limits: ThreadLimits;
  agents: { name: string; label: string }[];
  close(): void;
}

export async function showLimits(threadId: string, machine?: string): Promise<unknown> {
  const [limits, { agents }] = await Promise.all([
    client.call('getLimits', { threadId }),
    client.call('listAgents', { machine }),
  ]);
  return showDialog((close) => <LimitsDialog {...{ threadId, limits, agents, close }} />);
}

const soFar = (usd: number, hasUnknown: boolean) =>
  hasUnknown ? t('{cost} + unknown so far', { cost: formatCost(usd) }) : t('{cost} so far', { cost: formatCost(usd) });

function LimitsDialog({ threadId, limits, agents, close }: Props) {
  const { own, defaults } = limits;
  // Only what was changed is sent, so that the rest keeps following the config and other clients.
  const [change, setChange] = useState<Input<'setLimits'>>({});
  const [problem, setProblem] = useState<string>();
  const number = (label: string, key: 'maxTurns' | 'threadUsd' | 'dayUsd' | 'reservePercent', range: object) => (
    <label>
      {label}
      <input
        className="field"
        type="number"
        {...range}
        defaultValue={own[key]}
        placeholder={String(defaults[key] ?? t('None'))}
        onChange={({ target }) => setChange({ ...change, [key]: target.value ? Number(target.value) : null })}
      />
    </label>
  );
  const flag = (label: string, key: 'extraUsage' | 'resumeAtReset') => (
    <label className="limits-flag">
      <input
        type="checkbox"
        defaultChecked={own[key] ?? defaults[key]}
        onChange={({ target }) => setChange({ ...change, [key]: target.checked })}
      />
      {label}
    </label>
  );
  const usd = { min: 0.0001, step: 'any' };

  function submit() {
    client.call('setLimits', { threadId, ...change }).then(
      () => close(),
      (error) => setProblem(messageOf(error)),
    );
  }

  return (
    <Dialog title={t('Limits of automatic work')} className="limits" onClose={close}>
      <form onSubmit={submitted(submit)} onChange={() => setProblem(undefined)}>
        <p className="muted">
          {t('They never hold back a message that you send. An empty field follows the config.')}
          {limits.threadId !== threadId && ` ${t('This thread shares them with the thread that delegated to it.')}`}
        </p>
        {number(t('Automatic turns since you last wrote'), 'maxTurns', { min: 1, 'data-autofocus': true })}
        {number(
          t('Cost of this thread in US$ ({soFar})', { soFar: soFar(limits.threadUsd, limits.hasUnknownThreadCost) }),
          'threadUsd',
          usd,
        )}
        {number(
          t('Cost of all threads today in US$ ({soFar})', { soFar: soFar(limits.dayUsd, limits.hasUnknownDayCost) }),
          'dayUsd',
          usd,
        )}
        {number(t("Percent of a plan's window to keep for yourself"), 'reservePercent', { min: 0, max: 99 })}
        <label>
          {t('At a limit of the plan, go on with')}
          <select
            className="field"
            defaultValue={own.fallbackAgent}
            onChange={({ target }) => setChange({ ...change, fallbackAgent: target.value || null })}
          >
            <option value="">
              {defaults.fallbackAgent
                ? t("The config's ({fallbackAgent})", { fallbackAgent: defaults.fallbackAgent })
                : t('No other agent')}
            </option>
            {agents.map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {flag(t("Go on when the plan's window or the day resets"), 'resumeAtReset')}
        {flag(t('Allow paid extra usage'), 'extraUsage')}
        <Problem text={problem} />
        <div className="actions">
          <Button onClick={() => close()}>{t('Cancel')}</Button>
          <Button look="primary" type="submit">
            {t('Save')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
