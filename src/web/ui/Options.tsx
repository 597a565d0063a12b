// This is the keyboard-driven list under a text field. The palette, the pickers and the composer all use it.
import type { LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { isComposing } from '../commands/keys.ts';

export interface Option {
  id: string;
  label: ReactNode;
  detail?: string;
  icon?: LucideIcon;
  aside?: ReactNode;
  /** A heading is shown above each option whose group differs from the previous option's. */
  group?: string;
  pick(): void;
  /** It is called when the user presses Tab on this option. */
  complete?(): void;
}

interface Behaviour {
  /** The options are still those of an earlier query. Enter and Tab wait until the new ones arrive. */
  isPending?: boolean;
  /** It is called if Enter waited for the options and none arrived. */
  onNoOption?(): void;
}

type Use = (highlighted?: Option) => void;

/** Tracks the highlighted option. The highlight returns to the top when `query` changes. */
export function useOptions(options: Option[], query: string, { isPending, onNoOption }: Behaviour = {}) {
  const id = useId();
  const [chosen, setChosen] = useState({ query, id: '' });
  const active = Math.max(0, chosen.query === query ? options.findIndex((option) => option.id === chosen.id) : 0);
  const activate = (index: number) => setChosen({ query, id: options.at(index % options.length)?.id ?? '' });
  const activeId = options.length ? `${id}-${active}` : undefined;
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' });
  }, [activeId]);

  const waiting = useRef<{ query: string; use: Use }>(undefined);
  useEffect(() => {
    const asked = waiting.current;
    if (asked?.query === query && isPending) return;
    waiting.current = undefined;
    if (asked?.query === query) asked.use(options[active]);
  });

  /** Calls `use` with the highlighted option once the options are current, unless the query changes first. */
  function withHighlighted(use: Use): void {
    if (isPending) waiting.current = { query, use };
    else use(options[active]);
  }

  /** Returns true if the list handled the key. */
  function onKeyDown(event: KeyboardEvent): boolean {
    const option = options[active];
    const modified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (!(option || isPending) || modified || isComposing(event.nativeEvent)) return false;
    if (event.key === 'ArrowDown') activate(active + 1);
    else if (event.key === 'ArrowUp') activate(active - 1);
    else if (event.key === 'Enter') withHighlighted((found) => (found ? found.pick() : onNoOption?.()));
    else if (event.key === 'Tab' && (!option || option.complete)) withHighlighted((found) => found?.complete?.());
    else return false;
    event.preventDefault();
    return true;
  }

  const field = {
    'aria-autocomplete': 'list',
    'aria-controls': options.length ? id : undefined,
    'aria-activedescendant': activeId,
  } as const;
  return { id, options, active, activate, withHighlighted, onKeyDown, field };
}

export type OptionList = ReturnType<typeof useOptions>;

interface Props {
  list: OptionList;
  label: string;
  /** Set this if a button acts on the highlighted option, since the pointer crosses other options on its way there. */
  ignoresHover?: boolean;
}

export function Options({ list, label, ignoresHover }: Props) {
  const { id, options, active, activate } = list;
  if (!options.length) return null;
  return (
    <div className="options" role="listbox" id={id} aria-label={label} tabIndex={-1}>
      {options.map(({ icon: Icon, ...option }, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the text field keeps the focus and takes the keys
        <div
          key={option.id}
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === active}
          data-heading={option.group === options[index - 1]?.group ? undefined : option.group}
          onPointerMove={() => !ignoresHover && index !== active && activate(index)}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => option.pick()}
        >
          {Icon && <Icon />}
          <span className="truncate">{option.label}</span>
          <span className="option-detail truncate">{option.detail}</span>
          {option.aside}
        </div>
      ))}
    </div>
  );
}

/** Whether every word of the query is in the text. */
export function matches(query: string, text: string): boolean {
  const haystack = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}
