// These are the usage charts. Every figure that a bar shows is also available as text in a table.
import { useState } from 'react';
import type { Share, Totals } from '../../protocol/usage.ts';
import { formatCompact, formatCost } from '../ui/format.ts';

export type Measure = 'tokens' | 'costUsd';

const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const dayLabel = (day: string) => dayFormat.format(new Date(day));
const maxOf = (shares: Share[], measure: Measure) =>
  shares.reduce((max, share) => Math.max(max, share[measure] ?? 0), 0);
const percent = (figure: number | null, max: number) => `${figure ? Math.max(1, (100 * figure) / max) : 0}%`;

export function costOf({ costUsd, unpricedTokens }: Totals): string {
  return costUsd === null ? 'unknown' : `${formatCost(costUsd)}${unpricedTokens ? ' + unknown' : ''}`;
}

export function Days({ days, measure }: { days: Share[]; measure: Measure }) {
  const [pointedAt, pointAt] = useState<string>();
  const max = maxOf(days, measure);
  const shown = days.find(({ name }) => name === pointedAt) ?? (days.at(-1) as Share);
  const isCost = measure === 'costUsd';
  const peak = isCost ? formatCost(max) : formatCompact(max);
  const hasUnknown = isCost && days.some(({ unpricedTokens }) => unpricedTokens);
  return (
    <section aria-label="By day">
      <div className="usage-axis">
        <span>{max > 0 && peak}</span>
        <span className="figure">
          {dayLabel(shown.name)} · {formatCompact(shown.tokens)} tokens · {costOf(shown)}
        </span>
      </div>
      <div
        role="img"
        aria-label={`${isCost ? 'Cost' : 'Tokens'} by day. The figures are in the table below.`}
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
        {hasUnknown && <span>Hatched: some cost is unknown</span>}
        <span>Today</span>
      </div>
      <details>
        <summary>Days as a table</summary>
        <Shares
          of="Day"
          shares={days.filter(({ tokens, costUsd }) => tokens || costUsd).reverse()}
          labelOf={dayLabel}
        />
      </details>
    </section>
  );
}

interface SharesProps {
  of: string;
  shares: Share[];
  /** If it is set, the rows are sorted by this measure and get a bar. */
  measure?: Measure;
  labelOf?(name: string): string;
}

export function Shares({ of, shares, measure, labelOf = String }: SharesProps) {
  if (!shares.length) return null;
  const max = measure ? maxOf(shares, measure) : 0;
  const sorted = measure ? shares.toSorted((a, b) => (b[measure] ?? 0) - (a[measure] ?? 0)) : shares;
  return (
    <table aria-label={`By ${of.toLowerCase()}`}>
      <thead>
        <tr>
          <th scope="col">{of}</th>
          <th scope="col">Tokens</th>
          <th scope="col">Cost</th>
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
            <td title={share.tokens.toLocaleString()}>{formatCompact(share.tokens)}</td>
            <td>{costOf(share)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
