import { Menu } from '@base-ui/react/menu';
import { Check, type LucideIcon } from 'lucide-react';
import { useState } from 'react';
import { isPressed, KEYS } from '../commands/keys.ts';
import { t } from '../language/text.ts';
import { isTouchScreen } from './hooks.ts';
import { matches } from './Options.tsx';

export interface MenuItem {
  label: string;
  description?: string;
  icon?: LucideIcon;
  /** Set it to true or false on every item in a group of alternatives, which then act as radio buttons. */
  checked?: boolean;
  danger?: boolean;
  run(): void;
}

/** A string entry is shown as a line of explanation and cannot be chosen. */
export type MenuEntry = MenuItem | string;

export interface PopupProps {
  anchor: HTMLElement;
  label: string;
  entries: MenuEntry[];
  side: 'top' | 'bottom';
  onClose(): void;
}

/** A menu with more alternatives than this gets a filter. */
const MAX_UNFILTERED = 12;
/** The filter field passes only these keys to the menu, which would use any other key to jump to an item. */
const MENU_KEYS = ['ArrowDown', 'ArrowUp', 'Escape', 'Tab'];

export function MenuPopup({ anchor, label, entries: all, side, onClose }: PopupProps) {
  const [query, setQuery] = useState('');
  const items = all.filter((entry) => typeof entry !== 'string');
  const hasFilter = items.filter(({ checked }) => checked !== undefined).length > MAX_UNFILTERED;
  const found = items.filter((item) => matches(query, `${item.label} ${item.description ?? ''}`));
  const entries = !query ? all : found.length ? found : [t('Nothing matches.')];
  const close = () => {
    anchor.focus();
    onClose();
  };
  return (
    <Menu.Root open onOpenChange={(open) => open || close()}>
      {/* Everything outside a modal dialog is inert, so a menu opened from one goes inside it. */}
      <Menu.Portal container={anchor.closest<HTMLElement>('dialog, main, nav')}>
        <Menu.Positioner
          className="menu-place"
          positionMethod="fixed"
          align="start"
          sideOffset={6}
          {...{ anchor, side }}
        >
          <Menu.Popup className="menu" aria-label={label} finalFocus={false}>
            {hasFilter && (
              <input
                ref={focusField}
                className="field menu-filter"
                aria-label={t('Filter')}
                placeholder={t('Filter…')}
                autoCapitalize="off"
                spellCheck={false}
                value={query}
                onChange={({ target }) => setQuery(target.value)}
                onKeyDown={(event) => {
                  if (!MENU_KEYS.includes(event.key)) event.stopPropagation();
                  if (!query || !found[0] || !isPressed(event.nativeEvent, KEYS.send)) return;
                  event.preventDefault();
                  close();
                  found[0].run();
                }}
              />
            )}
            {entries.map((entry) =>
              typeof entry === 'string' ? (
                <Menu.Item key={entry} className="menu-note" disabled>
                  {entry}
                </Menu.Item>
              ) : (
                <Item key={`${entry.label} ${entry.description}`} {...entry} />
              ),
            )}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

/** Focuses the filter after the menu has taken the focus. It skips phones, where the keyboard would cover the list. */
function focusField(field: HTMLInputElement | null): void {
  if (field && !isTouchScreen()) requestAnimationFrame(() => field.focus({ preventScroll: true }));
}

function Item({ label, description, icon: Icon, checked, danger, run }: MenuItem) {
  const choice = checked === undefined ? {} : { role: 'menuitemradio', 'aria-checked': checked };
  return (
    <Menu.Item className={`menu-item ${danger ? 'danger' : ''}`} label={label} onClick={() => run()} {...choice}>
      {Icon && <Icon />}
      <span className="menu-text">
        <span>{label}</span>
        {description && <small>{description}</small>}
      </span>
      {checked && <Check />}
    </Menu.Item>
  );
}
