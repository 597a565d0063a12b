import './projects.css';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { MachineBadge } from '../remote/machines.tsx';
import { drawerOpen } from '../shell/routes.ts';
import { needsUser } from '../thread/status.tsx';
import { baseName, projectOf } from '../ui/format.ts';
import { useStore } from '../ui/store.ts';
import { projectKey, shownProject } from './filter.ts';

/** Takes the place of the sidebar's threads while the inbox lists them, and narrows the inbox to one project. */
export function Projects({ threads }: { threads: ThreadSummary[] }) {
  const shown = useStore(shownProject);
  const projects = new Map<string, { first: ThreadSummary; count: number }>();
  for (const thread of threads) {
    const { first = thread, count = 0 } = projects.get(projectKey(thread)) ?? {};
    projects.set(projectKey(thread), { first, count: count + Number(needsUser(thread)) });
  }
  const nameOf = (thread: ThreadSummary) => baseName(projectOf(thread));
  function toggle(key: string) {
    shownProject.set(key === shown ? undefined : key);
    drawerOpen.set(false);
  }
  return (
    <section className="inbox-projects">
      <h2>{t('Projects')}</h2>
      {[...projects]
        .sort(([, a], [, b]) => nameOf(a.first).localeCompare(nameOf(b.first)))
        .map(([key, { first, count }]) => (
          <button key={key} type="button" title={key} aria-pressed={key === shown} onClick={() => toggle(key)}>
            <span className="truncate">{nameOf(first)}</span>
            <MachineBadge name={first.machine} />
            {count > 0 && (
              <span className="figure" title={t('Needs you')}>
                {count}
              </span>
            )}
          </button>
        ))}
    </section>
  );
}
