import { Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './Button.tsx';
import { Dialog } from './Dialog.tsx';
import { type Option, Options, useOptions } from './Options.tsx';

interface Props {
  title: string;
  placeholder: string;
  query: string;
  onQuery(query: string): void;
  /** The query starts selected, so that typing replaces it. */
  replacesQuery?: boolean;
  options: Option[];
  /** Shown when there are no options. */
  empty: string;
  footer?: ReactNode;
  onClose(): void;
}

/** A dialog that is a search field over a list. */
export function Picker({ title, placeholder, query, onQuery, replacesQuery, options, empty, footer, onClose }: Props) {
  const list = useOptions(options, query);
  return (
    <Dialog bare className="picker" {...{ title, onClose }}>
      <div className="picker-field">
        <Search />
        <input
          role="combobox"
          aria-label={title}
          aria-expanded={options.length > 0}
          {...list.field}
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
          placeholder={placeholder}
          value={query}
          onFocus={({ target }) => replacesQuery && target.select()}
          onChange={({ target }) => onQuery(target.value)}
          onKeyDown={(event) => void list.onKeyDown(event)}
        />
        <IconButton icon={X} label="Close" onClick={() => onClose()} />
      </div>
      <Options list={list} label={title} />
      {!options.length && <p className="picker-empty">{empty}</p>}
      {footer && <footer>{footer}</footer>}
    </Dialog>
  );
}
