import { Menu } from '@base-ui/react/menu';
import { Check } from 'lucide-react';
import type { MenuItem, PopupProps } from './Menu.tsx';

export function MenuPopup({ anchor, label, entries, side, onClose }: PopupProps) {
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

function Item({ label, description, icon: Icon, checked, danger, run }: MenuItem) {
  const choice = checked === undefined ? {} : { role: 'menuitemradio', 'aria-checked': checked };
  return (
    <Menu.Item className={`menu-item ${danger ? 'danger' : ''}`} label={label} onClick={() => run()} {...choice}>
      {Icon && <Icon />}
      <span className="menu-text">
        {label}
        {description && <small>{description}</small>}
      </span>
      {checked && <Check />}
    </Menu.Item>
  );
}
