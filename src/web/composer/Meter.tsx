import { costParts, costSum } from '../../client/cost.ts';
import { accountText } from '../../protocol/account.ts';
import { agentList, client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { formatCompact, formatCost } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { MenuButton } from '../ui/Menu.tsx';

const labelOf = (agent: string) => agentList.getState()?.agents.find(({ name }) => name === agent)?.label ?? agent;

/** Shows how full the context window is, and what the thread has cost. */
export function Meter() {
  const { threadId } = useOpenThread();
  const { usedTokens = 0, windowTokens } = useThread(({ context }) => context) ?? {};
  const costUsd = useThread((thread) => thread.costUsd);
  const account = useThread((thread) => thread.account);
  const lastEnded = useThread(({ turns }) => turns.findLast(({ status }) => status !== 'running')?.id);
  const { value: cost, error } = useAsync(
    () => (lastEnded || costUsd ? client.call('getCost', { threadId }) : undefined),
    [threadId, lastEnded, costUsd],
  );
  const sum = cost && costSum(cost, formatCost);
  if (!usedTokens && !sum) return null;
  const percent = usedTokens && windowTokens ? Math.min(100, Math.ceil((100 * usedTokens) / windowTokens)) : undefined;
  const used = formatCompact(usedTokens);
  const context = usedTokens ? (percent === undefined ? t('{used} tokens', { used }) : `${percent}%`) : undefined;
  const details = [
    context &&
      (windowTokens
        ? t('Context: {used} of {size} tokens', { used, size: formatCompact(windowTokens) })
        : t('Context: {used} tokens', { used })),
    account && t('Paid by: {account}', { account: accountText(account) }),
    sum ? t('Cost so far: {sum}', { sum }) : error,
    ...(cost ? costParts(cost, formatCost, labelOf) : []),
  ].filter((line) => line !== undefined);
  // The button has little room, so "+ unknown" is shortened to "+".
  const figure = cost?.costUsd ? sum?.replace(/ \+ .*/, '+') : !context && t('Cost unknown');
  return (
    <MenuButton className="meter" label={t('Context and cost')} side="top" entries={() => details}>
      {percent !== undefined && (
        <svg viewBox="0 0 16 16" aria-hidden className={percent >= 80 ? 'tone-waiting' : undefined}>
          <circle cx="8" cy="8" r="6" />
          <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent} 100`} />
        </svg>
      )}
      <span className="figure">{[context, figure].filter(Boolean).join(' · ')}</span>
    </MenuButton>
  );
}
