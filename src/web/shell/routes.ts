import { navigate } from 'wouter/use-browser-location';
import { Stored } from '../ui/storage.ts';
import { Store } from '../ui/store.ts';
import { toast } from '../ui/Toasts.tsx';

/** The folder that the next new thread starts in. */
export const chosenFolder = new Stored<string | undefined>('folder', undefined);
/** The machine that `chosenFolder` is on, or undefined for this machine. */
export const chosenMachine = new Stored<string | undefined>('machine', undefined);
/** On a narrow screen the sidebar is a drawer, which closes at every navigation. */
export const drawerOpen = new Store(false);

export const threadPath = (id: string) => `/threads/${id}`;

function goTo(path: string): void {
  drawerOpen.set(false);
  if (location.pathname !== path) navigate(path);
}

export function openThread(id: string): void {
  goTo(threadPath(id));
}

/** Opens a thread once it exists. If the user has moved on, a toast offers it, so typing is not redirected to it. */
export async function openWhenCreated(making: Promise<{ id: string }>): Promise<void> {
  const from = location.pathname;
  const { id } = await making;
  if (location.pathname === from) openThread(id);
  else toast('The new thread is ready.', { label: 'Open', run: () => openThread(id) });
}

export function openComparison(group: string): void {
  goTo(`/compare/${group}`);
}

export function openNewThread(cwd?: string, machine?: string): void {
  if (cwd) {
    chosenMachine.set(machine);
    chosenFolder.set(cwd);
  }
  goTo('/');
}

export function openUsage(): void {
  goTo('/usage');
}

export function isThreadOpen(id: string): boolean {
  return location.pathname === threadPath(id);
}
