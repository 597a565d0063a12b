// Lists the files in the preview of a rewind or an undo, each with a checkbox.

import { type ReactNode, useState } from 'react';
import type { ExcludedFile, RewindFile, RewindPreview } from '../../protocol/rewind.ts';
import { choicesIn } from '../../protocol/rewind-choices.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { revealed } from '../ui/format.ts';

const ROWS_PER_PAGE = 100;

type Row = RewindFile | ExcludedFile;
type Choices = ReturnType<typeof useFileChoices>;

/** An unticked file stays unticked in a new preview. A tick applies only to the file version that was shown. */
export function useFileChoices(preview?: RewindPreview) {
  const [{ unticked, ticked }, setMarks] = useState({ unticked: new Set<string>(), ticked: new Set<string>() });
  const byDefault = new Set<Row>(preview?.files);
  const isChosen = (row: Row) => ticked.has(row.version ?? '') || (byDefault.has(row) && !unticked.has(row.path));
  function mark(rows: Row[], isOn: boolean): void {
    const next = { unticked: new Set(unticked), ticked: new Set(ticked) };
    for (const { path, version = '' } of rows) {
      next.unticked[isOn ? 'delete' : 'add'](path);
      next.ticked[isOn ? 'add' : 'delete'](version);
    }
    setMarks(next);
  }
  const possible = preview ? choicesIn(preview) : [];
  const only = possible.filter(isChosen).map(({ path, version }) => ({ path, version }));
  return { only, hasAny: possible.length > 0, isChosen, mark };
}

interface Props {
  choices: Choices;
  disabled?: boolean;
}

export function FileChoices({ preview: { files, leftOut, blocked }, ...props }: Props & { preview: RewindPreview }) {
  const others = [...blocked, ...leftOut];
  const groups = Object.entries({
    [t("Written by the agent's edit tools")]: files.filter(({ by }) => by === 'edit'),
    [t('Changed while the agent ran a command')]: files.filter(({ by }) => by === 'command'),
    [t('Files to restore')]: files.filter(({ by }) => !by),
    [t('Not changed unless you tick them')]: others.filter(({ action }) => action),
    [t('Cannot be restored')]: others.filter(({ action }) => !action),
  }).filter(([, rows]) => rows.length);
  if (!groups.length) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className="boxed history-box rewind-files" aria-label={t('Files')} tabIndex={0}>
      {groups.map(([title, rows]) => (
        <Group key={title} {...{ title, rows }} {...props} />
      ))}
    </section>
  );
}

function Group({ title, rows, ...props }: Props & { title: string; rows: Row[] }) {
  const [shown, setShown] = useState(ROWS_PER_PAGE);
  return (
    <ul className="bare-list" aria-label={title}>
      <li className="rewind-group">
        <Choice rows={rows} {...props}>
          {title}
        </Choice>
      </li>
      {rows.slice(0, shown).map((row) => (
        <li key={row.version ?? row.path}>
          <Choice rows={[row]} {...props}>
            <span className="mono">{revealed(row.path)}</span>
            {row.action && <span className="muted"> {row.action === 'delete' ? t('Delete') : t('Restore')}</span>}
            {row.reason && <small>{fromDaemon(row.reason)}</small>}
          </Choice>
        </li>
      ))}
      {rows.length > shown && (
        <li>
          <Button look="quiet" onClick={() => setShown(shown + 5 * ROWS_PER_PAGE)}>
            {t('Show more of these {count}', { count: rows.length })}
          </Button>
        </li>
      )}
    </ul>
  );
}

function Choice({ rows, choices, disabled, children }: Props & { rows: Row[]; children: ReactNode }) {
  if (!rows[0]?.action)
    return (
      <div className="history-choice">
        <span>{children}</span>
      </div>
    );
  const count = disabled ? 0 : rows.filter(choices.isChosen).length;
  return (
    <label className="history-choice">
      <input
        type="checkbox"
        ref={(box) => {
          if (box) box.indeterminate = count > 0 && count < rows.length;
        }}
        checked={count === rows.length}
        disabled={disabled}
        onChange={({ target }) => choices.mark(rows, target.checked)}
      />
      <span>{children}</span>
    </label>
  );
}
