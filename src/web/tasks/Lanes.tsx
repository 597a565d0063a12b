import type { Task, TurnRecord } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { useSeconds } from '../ui/clock.tsx';
import { TASK_STATES } from './TaskStatus.tsx';

type Span = Pick<Task, 'startedAt' | 'endedAt'>;
const MAX_STRETCH_MS = 120_000;

/**
 * Maps times to positions from 0 to 100. The width between two events is the square root of the time between them, up
 * to a limit, so a turn of a few seconds stays visible beside a server that has run all night.
 */
function scaleOf(times: number[]): (time: number) => number {
  const places = new Map<number, number>();
  let width = 0;
  let previous: number | undefined;
  for (const time of times.toSorted((a, b) => a - b)) {
    width += Math.sqrt(Math.min(time - (previous ?? time), MAX_STRETCH_MS));
    places.set(time, width);
    previous = time;
  }
  return (time) => (100 * (places.get(time) ?? 0)) / (width || 1);
}

/** Charts the turns in the first lane and each task in a lane below. A line joins a task to the turn that it woke. */
export function Lanes({ turns, tasks }: { turns: TurnRecord[]; tasks: Task[] }) {
  const spans: Span[] = [...turns, ...tasks];
  const now = useSeconds(spans.some(({ endedAt }) => endedAt === undefined));
  const place = scaleOf(spans.flatMap(({ startedAt, endedAt = now }) => [startedAt, endedAt]));
  const middle = (lane: number) => `${(100 * (lane + 0.5)) / (tasks.length + 1)}%`;
  const bar = ({ startedAt, endedAt = now }: Span, lane: number) => ({
    x: `${place(startedAt)}%`,
    y: middle(lane),
    width: `${Math.max(0.8, place(endedAt) - place(startedAt) - 0.5)}%`,
  });
  const wakes = turns.flatMap((turn) =>
    (turn.cause?.taskIds ?? []).flatMap((id) => {
      const lane = tasks.findIndex((task) => task.id === id) + 1;
      return lane ? [{ key: `${turn.id} ${id}`, x: `${place(turn.startedAt)}%`, y: middle(lane) }] : [];
    }),
  );
  const continuations = turns.filter(({ origin }) => origin === 'agent').length;
  const label = t(
    'Chart of {turns, plural, one {# turn} other {# turns}}, {continuations, number} begun by the agent, and {tasks, plural, one {# task} other {# tasks}}',
    { turns: turns.length, continuations, tasks: tasks.length },
  );
  return (
    <svg className="lanes" role="img" aria-label={label}>
      {tasks.map((task, index) => (
        <rect key={task.id} className={`task-bar tone-${TASK_STATES[task.status][1]}`} {...bar(task, index + 1)} />
      ))}
      {wakes.map(({ key, x, y }) => (
        <g key={key} className="wake-line">
          <line x1={x} x2={x} y1={y} y2={middle(0)} />
          <circle cx={x} cy={y} r="3" />
        </g>
      ))}
      {turns.map((turn) => (
        <rect key={turn.id} className={`turn-bar ${turn.origin}`} {...bar(turn, 0)}>
          <title>{turn.origin === 'user' ? t('Your turn') : (turn.cause?.text ?? t("The agent's own turn"))}</title>
        </rect>
      ))}
    </svg>
  );
}
