import { Monitor, Moon, Sun } from 'lucide-react';
import { t } from '../language/text.ts';
import { usePrefersDark } from '../ui/hooks.ts';
import { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';

export const THEMES = [
  { id: 'system', label: t('System theme'), icon: Monitor },
  { id: 'light', label: t('Light theme'), icon: Sun },
  { id: 'dark', label: t('Dark theme'), icon: Moon },
] as const;

export const theme = new Stored<(typeof THEMES)[number]['id']>('theme', 'system');
export const sidebarHidden = new Stored('sidebarHidden', false);

export function followTheme(): void {
  const apply = () => {
    document.documentElement.dataset.theme = theme.getState();
  };
  apply();
  theme.subscribe(apply);
}

export function useIsDark(): boolean {
  const chosen = useStore(theme);
  const prefersDark = usePrefersDark();
  return chosen === 'system' ? prefersDark : chosen === 'dark';
}

/** Safari's keyboard covers the page instead of resizing it, so the page is fitted to the area that stays visible. */
export function followVisualViewport(): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const fit = () => {
    const isCovered = viewport.scale === 1 && viewport.height < document.documentElement.clientHeight - 1;
    const { style } = document.documentElement;
    style.setProperty('--viewport-height', isCovered ? `${viewport.height}px` : null);
    style.setProperty('--viewport-top', isCovered ? `${viewport.offsetTop}px` : null);
  };
  viewport.addEventListener('resize', fit);
  viewport.addEventListener('scroll', fit);
}
