import './sidebar.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import {
  Archive,
  Bell,
  BellDot,
  ChartColumn,
  ChevronRight,
  Command,
  Inbox,
  Keyboard,
  MonitorSmartphone,
  PanelLeft,
  Plus,
  Search,
  Server,
  Settings2,
  Smartphone,
  SquarePen,
  Unplug,
} from 'lucide-react';
import { useCallback, useMemo, useRef, useState } from 'react';
import { showShortcuts } from '../commands/entries.ts';
import { KEYS } from '../commands/keys.ts';
import { showPalette } from '../commands/Palette.tsx';
import { useCommands } from '../commands/registry.ts';
import { threadList, threadPages, useHasConfigProblem, useMayCall } from '../connection/daemon.ts';
import { IMPORT } from '../history/entries.tsx';
import { Projects, useIsInboxShown } from '../inbox/entries.tsx';
import { t } from '../language/text.ts';
import { showNotifications } from '../notifications/listen.ts';
import { showDevices, showMachines } from '../remote/dialogs.ts';
import { MachineBadge } from '../remote/machines.tsx';
import { showSearch } from '../search/Search.tsx';
import { THEMES, theme } from '../shell/appearance.ts';
import { openInbox, openNewThread, openSettings, openThread, openUsage, useActiveThread } from '../shell/routes.ts';
import { useToggleSidebar } from '../shell/TopBar.tsx';
import { needsUser } from '../thread/status.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { baseName, placeName } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Logo, Status } from '../ui/marks.tsx';
import { Stored } from '../ui/storage.ts';
import { toggled, useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { showArchived } from './Archived.tsx';
import { type SidebarRow, sidebarRows } from './rows.ts';
import { ThreadLink } from './ThreadLink.tsx';

const HEIGHTS: Record<SidebarRow['kind'], number> = { heading: 40, project: 44, thread: 50, more: 32 };
const collapsedProjects = new Stored<string[]>('collapsedProjects', []);
const MACHINES = { label: t('Machines'), icon: Server, run: showMachines };
const DEVICES = { label: t('Devices'), icon: Smartphone, run: showDevices };

/** While `hidden`, the sidebar renders nothing, but its keyboard shortcuts still work. */
export function Sidebar({ hidden }: { hidden?: boolean }) {
  const { threads, next, machines } = useStore(threadList);
  const collapsed = useStore(collapsedProjects);
  const chosenTheme = useStore(theme);
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  const openId = useActiveThread();
  const toggleSidebar = useToggleSidebar();
  const isInboxShown = useIsInboxShown();
  const hasConfigProblem = useHasConfigProblem();
  const mayCall = useMayCall();
  const elsewhere = [
    IMPORT,
    ...(mayCall('addMachine') ? [MACHINES] : []),
    ...(mayCall('listDevices') ? [DEVICES] : []),
  ];
  const rows = useMemo(
    () => sidebarRows(threads ?? [], { collapsed, unfolded, openId }),
    [threads, collapsed, unfolded, openId],
  );

  function step(by: 1 | -1, among = threads) {
    const wanted = new Set(among?.map(({ id }) => id));
    const ids = rows.map(({ key }) => key).filter((key) => wanted.has(key));
    const from = ids.indexOf(openId ?? '');
    const id = from < 0 && by < 0 ? ids.at(-1) : ids.at((from + by) % ids.length);
    if (id) openThread(id);
  }
  useCommands([
    ...elsewhere,
    { label: t('Inbox'), icon: Inbox, keys: KEYS.inbox, run: openInbox },
    { label: t('Previous thread'), keys: KEYS.previousThread, unlisted: true, run: () => step(-1) },
    { label: t('Next thread'), keys: KEYS.nextThread, unlisted: true, run: () => step(1) },
    {
      label: t('Next thread that needs you'),
      icon: BellDot,
      keys: KEYS.nextWaiting,
      run: () => step(1, threads?.filter(needsUser)),
    },
  ]);

  if (hidden) return null;
  const away = machines?.filter(({ state }) => state === 'unreachable').map(({ name }) => name);
  return (
    <nav className="sidebar" aria-label={t('Threads')}>
      <header>
        <Logo size={22} />
        <strong className="grow">Afterturn</strong>
        <IconButton icon={PanelLeft} label={t('Hide threads')} keys={KEYS.sidebar} onClick={toggleSidebar} />
      </header>
      <div className="sidebar-actions">
        {threads?.length !== 0 && (
          <Button
            look="quiet"
            icon={Inbox}
            keys={KEYS.inbox}
            aria-current={isInboxShown ? 'page' : undefined}
            onClick={openInbox}
          >
            {t('Inbox')}
          </Button>
        )}
        <Button look="quiet" icon={SquarePen} keys={KEYS.newThread} onClick={() => openNewThread()}>
          {t('New thread')}
        </Button>
        <Button look="quiet" icon={Command} keys={KEYS.palette} onClick={showPalette}>
          {t('Go to…')}
        </Button>
        <Button look="quiet" icon={Search} keys={KEYS.search} onClick={() => showSearch()}>
          {t('Search')}
        </Button>
        <Button look="quiet" icon={ChartColumn} onClick={openUsage}>
          {t('Usage')}
        </Button>
        <Button look="quiet" icon={Settings2} onClick={() => openSettings()}>
          {t('Settings')}
          {hasConfigProblem && <Status word={t('Not applied')} tone="bad" />}
        </Button>
      </div>
      {threads?.length === 0 ? (
        <p className="sidebar-empty">{t('Your threads will show here, by project.')}</p>
      ) : isInboxShown ? (
        <div className="sidebar-rows">
          <Projects threads={threads ?? []} />
        </div>
      ) : (
        <Rows {...{ rows, openId }} hasOlder={!!next} unfold={(project) => setUnfolded(toggled(unfolded, project))} />
      )}
      {!!away?.length && (
        <Button look="quiet" className="machines-away" icon={Unplug} onClick={showMachines}>
          <span className="truncate">{t('Unreachable: {names}', { names: away.join(', ') })}</span>
        </Button>
      )}
      <footer>
        <Button look="quiet" icon={Archive} onClick={showArchived}>
          {t('Archived')}
        </Button>
        <span className="grow" />
        <MenuButton
          label={elsewhere.length > 1 ? t('Import, machines and devices') : t('Import')}
          side="top"
          icon={MonitorSmartphone}
          entries={() => elsewhere}
        />
        <IconButton icon={Bell} label={t('Notifications')} onClick={showNotifications} />
        <IconButton className="keyboard-only" icon={Keyboard} label={t('Keyboard shortcuts')} onClick={showShortcuts} />
        <MenuButton
          label={t('Theme')}
          side="top"
          icon={THEMES.find(({ id }) => id === chosenTheme)?.icon}
          entries={() =>
            THEMES.map(({ id, ...rest }) => ({ ...rest, checked: id === chosenTheme, run: () => theme.set(id) }))
          }
        />
      </footer>
    </nav>
  );
}

interface RowsProps {
  rows: SidebarRow[];
  openId?: string;
  hasOlder: boolean;
  unfold(project: string): void;
}

function Rows({ rows, openId, hasOlder, unfold }: RowsProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => HEIGHTS[rows[index]?.kind ?? 'thread'],
    overscan: 4,
  });
  return (
    <div className="sidebar-rows" ref={scroller}>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, key, start, size }) => {
          const row = rows[index] as SidebarRow;
          return (
            <div key={key} className={`sidebar-${row.kind}`} style={{ top: start, height: size }}>
              {row.kind === 'heading' && <h2>{row.label}</h2>}
              {row.kind === 'project' && <Project row={row} />}
              {row.kind === 'thread' && (
                <ThreadLink thread={row.thread} namesProject={row.namesProject} isOpen={key === openId} />
              )}
              {row.kind === 'more' && (
                <Button look="quiet" onClick={() => unfold(row.project)}>
                  {t('Show {count, number} more', { count: row.count })}
                </Button>
              )}
            </div>
          );
        })}
      </div>
      {hasOlder && (
        <Button look="quiet" onClick={() => attempt(threadPages.loadMore())}>
          {t('Load older threads')}
        </Button>
      )}
    </div>
  );
}

function Project({ row }: { row: Extract<SidebarRow, { kind: 'project' }> }) {
  const { key, cwd, machine, collapsed } = row;
  const toggle = () => collapsedProjects.set([...toggled(new Set(collapsedProjects.getState()), key)]);
  return (
    <>
      <h2>
        <button type="button" title={cwd} aria-expanded={!collapsed} onClick={toggle}>
          <span className="truncate">{baseName(cwd)}</span>
          <MachineBadge name={machine} />
          <ChevronRight className="chevron" />
        </button>
      </h2>
      <IconButton
        className="small on-hover"
        icon={Plus}
        label={t('New thread in {place}', { place: placeName(row) })}
        onClick={() => openNewThread(cwd, machine)}
      />
    </>
  );
}
