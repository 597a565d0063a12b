// One setting, as a row of the page.
import { Check, Lock, TriangleAlert } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { type KeyPath, valueAt } from '../../protocol/key-paths.ts';
import { shownMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { clearFormDraft, readFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { revealed } from '../ui/format.ts';
import { Problem, Sentence } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';
import { CommandBox } from './CommandBox.tsx';
import { useOpenFile } from './context.ts';

export interface FieldSpec {
  path: KeyPath;
  label: string;
  help?: string;
  /** `words` is a list, typed with commas. `command` is text that may have several lines. */
  kind: 'number' | 'text' | 'command' | 'words' | 'flag' | 'choice';
  /** What applies if the key is not set and the daemon names no default. */
  otherwise?: string;
  choices?: { id: string; label: string }[];
}

interface Draft {
  text: string;
  /** The value when the typing began. */
  was: unknown;
}

interface RowProps {
  label: string;
  help?: ReactNode;
  /** The id of the control. */
  id?: string;
  /** The keys that are set here, separated by spaces. A test looks for every key of the schemas. */
  keys?: string;
  /** The control goes under the text instead of beside it. */
  isWide?: boolean;
  below?: ReactNode;
  children?: ReactNode;
}

export function Row({ label, help, id, keys, isWide, below, children }: RowProps) {
  return (
    <div className={`setting-row ${isWide ? 'wide' : ''}`} data-keys={keys}>
      <div className="setting-text">
        {id ? <label htmlFor={id}>{label}</label> : <strong>{label}</strong>}
        {help && (
          <p id={id && `${id}-help`} className="muted">
            {help}
          </p>
        )}
      </div>
      <div className="setting-control">{children}</div>
      {below}
    </div>
  );
}

export function Group({ title, help, children }: { title: string; help?: ReactNode; children: ReactNode }) {
  return (
    <section className="settings-group">
      <h2>{title}</h2>
      {help && <p className="muted">{help}</p>}
      <div className="settings-rows">{children}</div>
    </section>
  );
}

/** Says why a paired device cannot change this key. It shows nothing on other devices. */
export function LockNote({ path }: { path: KeyPath }) {
  if (!useOpenFile().isClosedToDevice(path)) return null;
  return (
    <p className="setting-note muted">
      <Lock />
      {t('Read-only on a paired device, because it decides what runs or who has access.')}
    </p>
  );
}

export function Problems({ title, problems }: { title: string; problems: string[] }) {
  if (!problems.length) return null;
  return (
    <div className="callout tone-bad" role="alert">
      <TriangleAlert />
      <p>
        <strong>{title}</strong>
        <Sentence text={problems.join('\n')} hasLinks={false} />
      </p>
    </div>
  );
}

export function ProjectProblems({ problems }: { problems: string[] }) {
  const title = t("A project's file has a mistake. Its last good settings stay in force until you correct it.");
  return <Problems {...{ title, problems }} />;
}

const textOf = (value: unknown) => (Array.isArray(value) ? value.join(', ') : String(value ?? ''));

function parsed(kind: FieldSpec['kind'], text: string): unknown {
  if (!text.trim()) return null;
  if (kind === 'words') return text.split(/[\s,，]+/).filter(Boolean);
  return kind === 'number' ? Number(text) : text.trim();
}

/** A switch or a choice is saved at once. Text is saved with Enter or the button, so that half a command never is. */
export function Field({ path, label, help, kind, otherwise, choices = [], note }: FieldSpec & { note?: ReactNode }) {
  const id = useId();
  const { view, change, isLocked } = useOpenFile();
  const value = valueAt(view.values, path) ?? null;
  const fallback = 'defaults' in view ? valueAt(view.defaults, path) : undefined;
  const draftKey = `setting.${shownMachine.getState() ?? ''}.${view.file}.${path.join('.')}`;
  const [draft, setDraft] = useFormDraft<Draft | null>(draftKey, null);
  const [pending, setPending] = useState<unknown>();
  const [outcome, setOutcome] = useState<{ problem?: string }>();
  const shown = pending === undefined ? value : pending;
  const disabled = isLocked(path);
  const control = { id, disabled, 'aria-describedby': `${id}-help` };

  function save(next: unknown, was: unknown) {
    setOutcome(undefined);
    setPending(next);
    change([{ path: [...path], value: next, was }])
      .then(() => {
        // The user may have typed on while the answer was under way.
        const { text } = readFormDraft<Draft>(draftKey) ?? {};
        if (text !== undefined && text !== draft?.text) return setDraft({ text, was: next });
        clearFormDraft(draftKey);
        setOutcome({});
      })
      .catch((error: unknown) => {
        const isStale = draft && hasCode(error, 'files_changed');
        if (isStale) setDraft({ ...draft, was: undefined });
        const again = t('This was changed elsewhere while you typed. Save again to replace it, or cancel to see it.');
        setOutcome({ problem: isStale ? again : messageOf(error) });
      })
      .finally(() => setPending(undefined));
  }

  function cancel() {
    clearFormDraft(draftKey);
    setOutcome(undefined);
  }

  const byDefault =
    kind === 'flag'
      ? fallback
        ? t('On')
        : t('Off')
      : (choices.find((choice) => choice.id === fallback)?.label ?? (textOf(fallback) || otherwise));
  const typed = {
    ...control,
    value: draft && !disabled ? draft.text : revealed(textOf(value)),
    placeholder: byDefault,
    autoCapitalize: 'off',
    spellCheck: false,
    onChange({ currentTarget: { value: text } }: { currentTarget: { value: string } }) {
      setOutcome(undefined);
      setDraft(text === textOf(value) ? null : { text, was: draft ? draft.was : value });
    },
  };
  const below = (
    <>
      {draft && !disabled && (
        <div className="actions">
          <Button className="small" onClick={cancel}>
            {t('Cancel')}
          </Button>
          <Button className="small" look="primary" type="submit">
            {t('Save')}
          </Button>
        </div>
      )}
      {note}
      <LockNote path={path} />
      <Problem text={outcome?.problem} />
    </>
  );
  // An empty field and a choice show the default themselves.
  const namesDefault = kind === 'flag' || (kind !== 'choice' && value !== null);
  const explained = [help, namesDefault && byDefault && t('Default: {value}.', { value: byDefault })]
    .filter(Boolean)
    .join(' ');
  const isWide = kind === 'command' || kind === 'text';

  return (
    <form onSubmit={submitted(() => draft && save(parsed(kind, draft.text), draft.was))}>
      <Row {...{ id, label, below, isWide }} help={explained} keys={path.join('.')}>
        <span role="status" className="setting-saved toned tone-good">
          {outcome && !outcome.problem && (
            <>
              <Check />
              {t('Saved')}
            </>
          )}
        </span>
        {kind === 'flag' ? (
          <input
            {...control}
            type="checkbox"
            className="setting-switch"
            checked={!!(shown ?? fallback)}
            onChange={({ currentTarget }) => save(currentTarget.checked, value)}
          />
        ) : kind === 'choice' ? (
          <select
            {...control}
            className="field"
            value={textOf(shown)}
            onChange={({ currentTarget }) => save(currentTarget.value || null, value)}
          >
            <option value="">{t('Default ({value})', { value: byDefault ?? '' })}</option>
            {choices.map((choice) => (
              <option key={choice.id} value={choice.id}>
                {choice.label}
              </option>
            ))}
            {value !== null && !choices.some((choice) => choice.id === value) && <option>{textOf(value)}</option>}
          </select>
        ) : kind === 'command' ? (
          <CommandBox {...typed} />
        ) : (
          <input {...typed} {...(kind === 'number' && { type: 'number', step: 'any' })} className="field" />
        )}
      </Row>
    </form>
  );
}
