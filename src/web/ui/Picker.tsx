import { Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../language/text.ts';
import { IconButton } from './Button.tsx';
import { Dialog } from './Dialog.tsx';
import { type Option, type OptionList, Options, useOptions } from './Options.tsx';

interface Props {
  title: string;
  placeholder: string;
  query: string;
  onQuery(query: string): void;
  /** The query starts selected, so that typing replaces it. */
  replacesQuery?: boolean;
  options: Option[];
  /** The options are still those of an earlier query. */
  isPending?: boolean;
  empty: string;
  /** Pass a function if the footer depends on the highlighted option. */
  footer?: ReactNode | ((list: OptionList) => ReactNode);
  onClose(): void;
}

export function Picker(props: Props) {
  const { title, placeholder, query, onQuery, replacesQuery, options, isPending, empty, footer, onClose } = props;
  const list = useOptions(options, query, { isPending });
  const isAboutHighlight = typeof footer === 'function';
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
        <IconButton icon={X} label={t('Close')} onClick={() => onClose()} />
      </div>
      <Options list={list} label={title} ignoresHover={isAboutHighlight} />
      {!options.length && <p className="picker-empty">{empty}</p>}
      {footer && <footer>{isAboutHighlight ? footer(list) : footer}</footer>}
    </Dialog>
  );
}
