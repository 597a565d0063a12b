// These are the usage charts. Every figure that a bar shows is also available as text in a table.

import { useState } from 'react';
import type { Share, Totals } from '../../protocol/usage.ts';
import { locale } from '../language/choice.ts';
import { t } from '../language/text.ts';
import { formatCompact, formatCost, formatNumber } from '../ui/format.ts';

export type Measure = 'tokens' | 'costUsd';

const dayFormat = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const dayLabel = (day: string) => dayFormat.format(new Date(day));
const maxOf = (shares: Share[], measure: Measure) =>
  shares.reduce((max, share) => Math.max(max, share[measure] ?? 0), 0);
const percent = (figure: number | null, max: number) => `${figure ? Math.max(1, (100 * figure) / max) : 0}%`;

export function costOf({ costUsd, unpricedTokens }: Totals): string {
  return costUsd === null
    ? t('unknown')
    : unpricedTokens
      ? t('{cost} + unknown', { cost: formatCost(costUsd) })
      : formatCost(costUsd);
}

export function Days({ days, measure }: { days: Share[]; measure: Measure }) {
  const [pointedAt, pointAt] = useState<string>();
  const max = maxOf(days, measure);
  const shown = days.find(({ name }) => name === pointedAt) ?? (days.at(-1) as Share);
  const isCost = measure === 'costUsd';
  const peak = isCost ? formatCost(max) : formatCompact(max);
  const hasUnknown = isCost && days.some(({ unpricedTokens }) => unpricedTokens);
  return (
    <section aria-label={t('By day')}>
      <div className="usage-axis">
        <span>{max > 0 && peak}</span>
        <span className="figure">
          {dayLabel(shown.name)} · {t('{tokens} tokens', { tokens: formatCompact(shown.tokens) })} · {costOf(shown)}
        </span>
      </div>
      <div
        role="img"
        aria-label={
          isCost
            ? t('Cost by day. The figures are in the table below.')
            : t('Tokens by day. The figures are in the table below.')
        }
        className="usage-days"
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && pointAt(undefined)}
      >
        {days.map((day) => (
          <div
            key={day.name}
            className={isCost && day.unpricedTokens ? 'unpriced' : ''}
            onPointerEnter={() => pointAt(day.name)}
          >
            <span style={{ height: percent(day[measure], max) }} />
          </div>
        ))}
      </div>
      <div className="usage-axis">
        <span>{dayLabel((days[0] as Share).name)}</span>
        {hasUnknown && <span>{t('Hatched: some cost is unknown')}</span>}
        <span>{t('Today')}</span>
      </div>
      <details>
        <summary>{t('Days as a table')}</summary>
        <Shares
          of={t('Day')}
          label={t('By day')}
          shares={days.filter(({ tokens, costUsd }) => tokens || costUsd).reverse()}
          labelOf={dayLabel}
        />
      </details>
    </section>
  );
}

interface SharesProps {
  of: string;
  label: string;
  shares: Share[];
  /** If it is set, the rows are sorted by this measure and get a bar. */
  measure?: Measure;
  labelOf?(name: string): string;
}

export function Shares({ of, label, shares, measure, labelOf = String }: SharesProps) {
  if (!shares.length) return null;
  const max = measure ? maxOf(shares, measure) : 0;
  const sorted = measure ? shares.toSorted((a, b) => (b[measure] ?? 0) - (a[measure] ?? 0)) : shares;
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          <th scope="col">{of}</th>
          <th scope="col">{t('Tokens')}</th>
          <th scope="col">{t('Cost')}</th>
        </tr>
      </thead>
      <tbody>
        {sorted.map((share) => (
          <tr key={share.name}>
            <th scope="row">
              {labelOf(share.name)}
              {measure && (
                <span className="usage-bar">
                  <span style={{ width: percent(share[measure], max) }} />
                </span>
              )}
            </th>
            <td title={formatNumber(share.tokens)}>{formatCompact(share.tokens)}</td>
            <td>{costOf(share)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
