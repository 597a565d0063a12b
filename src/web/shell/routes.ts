import { navigate } from 'wouter/use-browser-location';
import { t } from '../language/text.ts';
import { isWide, useIsWide } from '../ui/hooks.ts';
import { shownPage } from '../ui/layers.ts';
import { Stored } from '../ui/storage.ts';
import { Store, useStore } from '../ui/store.ts';
import { toast } from '../ui/Toasts.tsx';

/** The folder that the next new thread starts in. */
export const chosenFolder = new Stored<string | undefined>('folder', undefined);
/** The machine that `chosenFolder` is on, or undefined for this machine. */
export const chosenMachine = new Stored<string | undefined>('machine', undefined);
/** On a narrow screen the sidebar is a drawer, which closes at every navigation. */
export const drawerOpen = new Store(false);

/** Of two threads side by side, the one that shortcuts and commands act on: 0 is the left and 1 the right. */
const activeSide = new Store(0);

export const threadPath = (...ids: string[]) => `/threads/${ids.join('/beside/')}`;

/** The threads that the address names, from left to right. */
function namedThreads(): string[] {
  const ids = /^\/threads\/([^/]+)(?:\/beside\/([^/]+))?/.exec(shownPage.getState())?.slice(1) ?? [];
  return [...new Set(ids.filter(Boolean))];
}

export function activeThread(): string | undefined {
  const ids = namedThreads();
  return ids[activeSide.getState()] ?? ids[0];
}

/** The threads on screen. A screen that is too narrow for two shows the active one. */
export function shownThreads(): string[] {
  return namedThreads().filter((id) => isWide() || id === activeThread());
}

export function useActiveThread(): string | undefined {
  useStore(shownPage);
  useStore(activeSide);
  return activeThread();
}

export function useShownThreads(): string[] {
  useActiveThread();
  useIsWide();
  return shownThreads();
}

export function activateThread(id: string): void {
  const side = namedThreads().indexOf(id);
  if (side >= 0) activeSide.set(side);
}

function goTo(path: string): void {
  drawerOpen.set(false);
  if (location.pathname !== path) navigate(path);
}

/** Shows a thread. While two are side by side, it takes the place of the active one. */
export function openThread(id: string): void {
  const shown = shownThreads();
  const ids = shown.includes(id) ? shown : shown.map((old) => (old === activeThread() ? id : old));
  goTo(ids.length ? threadPath(...ids) : threadPath(id));
  activateThread(id);
}

/** Shows `otherId` beside `id`, which keeps its side if it has one. */
export function openBeside(id: string, otherId: string): void {
  goTo(shownThreads()[1] === id ? threadPath(otherId, id) : threadPath(id, otherId));
  activateThread(otherId);
}

/** Takes a thread off the screen. The thread beside it stays. */
export function closeThread(id: string): void {
  if (!isThreadOpen(id)) return;
  const otherId = shownThreads().find((shown) => shown !== id);
  goTo(otherId ? threadPath(otherId) : '/');
}

/** Opens a thread once it exists. If the user has moved on, a toast offers it, so typing is not redirected to it. */
export async function openWhenCreated(making: Promise<{ id: string }>): Promise<void> {
  const from = location.pathname;
  const { id } = await making;
  if (location.pathname === from) openThread(id);
  else toast(t('The new thread is ready.'), { label: t('Open'), run: () => openThread(id) });
}

export function openComparison(group: string): void {
  goTo(`/compare/${group}`);
}

export function choosePlace(cwd: string, machine?: string): void {
  chosenMachine.set(machine);
  chosenFolder.set(cwd);
}

export function openNewThread(cwd?: string, machine?: string): void {
  if (cwd) choosePlace(cwd, machine);
  goTo('/new');
}

export function openInbox(): void {
  goTo('/');
}

export function openSettings(section?: string): void {
  goTo(section ? `/settings/${section}` : '/settings');
}

export function openUsage(): void {
  goTo('/usage');
}

export function isThreadOpen(id: string): boolean {
  return shownThreads().includes(id);
}
