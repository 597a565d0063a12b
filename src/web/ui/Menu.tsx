import { type ComponentProps, type ReactNode, useState } from 'react';
import { t } from '../language/text.ts';
import { Button } from './Button.tsx';
import { useBackToClose } from './layers.ts';
import type { MenuEntry, MenuItem, PopupProps } from './MenuPopup.tsx';
import { onDemand } from './on-demand.tsx';

export type { MenuEntry, MenuItem };

const loadPopup = async () => (await import('./MenuPopup.tsx')).MenuPopup;
const MenuPopup = onDemand(loadPopup, t('The menu'));

/** Loads the menu code early, so that menus still open if the daemon goes down. */
export function preloadMenus(): void {
  loadPopup().catch(() => {});
}

function Popup(props: PopupProps) {
  useBackToClose(props.onClose);
  return <MenuPopup {...props} />;
}

type Props = Omit<ComponentProps<typeof Button>, 'children'> & {
  label: string;
  entries(): MenuEntry[];
  side?: PopupProps['side'];
  onOpen?(): void;
  /** Without children, the button shows only its icon. */
  children?: ReactNode;
};

export function MenuButton({ label, entries, side = 'bottom', onOpen, className = '', children, ...rest }: Props) {
  const [anchor, setAnchor] = useState<HTMLElement>();
  return (
    <>
      <Button
        look="quiet"
        className={`${children ? '' : 'square'} ${className}`}
        title={label}
        aria-label={children ? undefined : label}
        aria-haspopup="menu"
        aria-expanded={!!anchor}
        onClick={({ currentTarget }) => {
          setAnchor(anchor ? undefined : currentTarget);
          onOpen?.();
        }}
        {...rest}
      >
        {children && <span className="sr-only">{label}: </span>}
        {children}
      </Button>
      {anchor && <Popup {...{ anchor, label, side }} entries={entries()} onClose={() => setAnchor(undefined)} />}
    </>
  );
}
