import './usage.css';

/** How much of a plan's limit is used. Show the figure beside it. */
export function LimitBar({ usedPercent = 0 }: { usedPercent?: number }) {
  return (
    <span className={`usage-bar full ${usedPercent >= 80 ? 'tone-waiting' : ''}`}>
      <span style={{ width: `${Math.min(100, usedPercent)}%` }} />
    </span>
  );
}
