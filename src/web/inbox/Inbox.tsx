import './inbox.css';
import { X } from 'lucide-react';
import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { Group } from '../../protocol/inbox.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { threadList, threadPages } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { formatNumber, placeName } from '../ui/format.ts';
import { toggled, useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { useCursor } from './cursor.ts';
import { projectKey, shownProject } from './filter.ts';
import { type Action, act, offers } from './offers.ts';
import { Row } from './Row.tsx';
import { ACTIONS, SelectionBar } from './SelectionBar.tsx';
import { refreshed, type Section, sectionsOf, withNew } from './sections.ts';
import { useIsPointing, useSettling, useStrayTypingIgnored } from './steady.ts';
import { UnreachableMachines } from './UnreachableMachines.tsx';
import { GROUP_NAMES } from './words.ts';

export { Projects } from './Projects.tsx';

const FIRST_ROWS = { done: 15, other: 40 };
const MORE_ROWS = 100;
const NONE: ReadonlySet<string> = new Set();

/** While the user points or has a row open, rows keep their order. A row can stay open for hours, so new ones join. */
function useSections(threads: ThreadSummary[], project: string | undefined, isPointing: boolean, isOpen: boolean) {
  const shown = useRef<{ sections: Section[]; project?: string }>(undefined);
  return useMemo(() => {
    const old = (isPointing || isOpen) && shown.current?.project === project ? shown.current?.sections : undefined;
    const kept = old && refreshed(old, threads);
    const sections = !kept ? sectionsOf(threads) : isPointing ? kept : withNew(kept, threads);
    shown.current = { sections, project };
    return sections;
  }, [threads, project, isPointing, isOpen]);
}

export function Inbox() {
  const { threads: all, next } = useStore(threadList);
  const chosenProject = useStore(shownProject);
  const inProject = useMemo(
    () => all?.filter((thread) => projectKey(thread) === chosenProject) ?? [],
    [all, chosenProject],
  );
  const [example] = inProject;
  const threads = example ? inProject : (all ?? []);
  const list = useRef<HTMLDivElement>(null);
  const [selectedIds, setSelectedIds] = useState(NONE);
  const [openedId, setOpenId] = useState<string>();
  const openId = threads.find(({ id }) => id === openedId)?.id;
  const [extraRows, setExtraRows] = useState<Partial<Record<Group, number>>>({});
  const isPointing = useIsPointing(list);
  const sections = useSections(threads, example && chosenProject, isPointing, !!openId).map(
    ({ group, threads: own }) => {
      const room = FIRST_ROWS[group === 'done' ? group : 'other'] + (extraRows[group] ?? 0);
      return { group, count: own.length, rows: own.slice(0, room) };
    },
  );
  const selected = threads.filter(({ id }) => selectedIds.has(id));
  const select = useCallback((id: string) => setSelectedIds((old) => toggled(old, id)), []);
  const cursor = useCursor(list);
  useSettling(list);
  useStrayTypingIgnored(list);
  useEffect(() => () => shownProject.set(undefined), []);

  const clear = () => setSelectedIds(NONE);
  const withCursor = (run: (id: string) => void) => () => {
    const id = cursor.id();
    if (id) run(id);
  };
  /** Acts on the selection, or else on the row that has the focus. */
  function run(action: Action) {
    const meant = selected.length ? selected : threads.filter(({ id }) => id === cursor.id());
    const targets = meant.filter((thread) => offers(action, thread));
    if (!targets.length) return;
    if (action === 'dismiss' && !selected.length) cursor.step(1);
    act(action, targets, clear);
  }
  function selectAll(rows: ThreadSummary[], isOn: boolean) {
    const ids = rows.map(({ id }) => id);
    setSelectedIds(new Set(isOn ? [...selectedIds, ...ids] : [...selectedIds].filter((id) => !ids.includes(id))));
  }
  function showMore(group: Group, isAllShown: boolean) {
    setExtraRows({ ...extraRows, [group]: (extraRows[group] ?? 0) + MORE_ROWS });
    if (isAllShown) attempt(threadPages.loadMore());
  }
  function close() {
    if (!openId) return clear();
    cursor.focus(openId);
    setOpenId(undefined);
  }
  /** In an open row, a letter is the start of a reply whose field is still loading. */
  const outsideOpenRow = (run: () => void) => () => (openId && cursor.id() === openId) || run();
  const moves = (label: string, by: 1 | -1, letter: string, arrow: string) => [
    { label, keys: letter, unlisted: true, repeats: true, run: outsideOpenRow(() => cursor.step(by)) },
    { label, keys: arrow, unlisted: true, repeats: true, run: () => cursor.step(by) },
  ];
  useCommands([
    ...moves(t('Next row'), 1, KEYS.nextRow, 'ArrowDown'),
    ...moves(t('Previous row'), -1, KEYS.previousRow, 'ArrowUp'),
    { label: t('Select'), keys: KEYS.selectRow, unlisted: true, run: outsideOpenRow(withCursor(select)) },
    { label: t('Reply'), keys: KEYS.openRow, unlisted: true, run: withCursor(setOpenId) },
    (!!openId || selected.length > 0) && { label: t('Close'), keys: KEYS.closeRow, unlisted: true, run: close },
    ...(openId ? [] : ACTIONS).map(({ action, label, keys }) => ({
      label,
      keys,
      unlisted: !selected.length,
      run: () => run(action),
    })),
  ]);

  return (
    <div ref={list} className={`inbox ${selected.length ? 'selecting' : ''}`}>
      <UnreachableMachines />
      {example && (
        <Button className="small inbox-filter" icon={X} onClick={() => shownProject.set(undefined)}>
          {t('Only {project}', { project: placeName(example) })}
        </Button>
      )}
      {sections.map(
        ({ group, count, rows }) =>
          count > 0 && (
            <section key={group} className={`inbox-group ${group}`} aria-label={GROUP_NAMES[group]}>
              <header>
                <label className="inbox-select">
                  <input
                    type="checkbox"
                    aria-label={t('Select all: {group}', { group: GROUP_NAMES[group] })}
                    checked={rows.every(({ id }) => selectedIds.has(id))}
                    onChange={({ currentTarget }) => selectAll(rows, currentTarget.checked)}
                  />
                </label>
                <h2>{GROUP_NAMES[group]}</h2>
                <span className="muted figure">
                  {formatNumber(count)}
                  {group === 'done' && next && '+'}
                </span>
              </header>
              <ul className="bare-list">
                {rows.map((thread) => (
                  <Row
                    key={thread.id}
                    thread={thread}
                    isSelected={selectedIds.has(thread.id)}
                    isOpen={thread.id === openId}
                    select={select}
                    open={setOpenId}
                  />
                ))}
              </ul>
              {rows.length < count && (
                <Button look="quiet" onClick={() => showMore(group, false)}>
                  {t('Show more')}
                </Button>
              )}
            </section>
          ),
      )}
      {next && sections.every(({ group, count, rows }) => group !== 'done' || rows.length === count) && (
        <Button look="quiet" onClick={() => showMore('done', true)}>
          {t('Load older threads')}
        </Button>
      )}
      {selected.length > 0 && <SelectionBar threads={selected} run={run} clear={clear} />}
    </div>
  );
}
