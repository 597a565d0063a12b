// Values that the daemon never sends to the page. They can be added, replaced and removed, but not read.
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type KeyPath, valueAt } from '../../protocol/key-paths.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { useConfig } from './context.ts';
import { LockNote, Row } from './Field.tsx';
import { Input, Lines, showForm } from './FormDialog.tsx';

const MASK = '••••••';

interface Props {
  path: KeyPath;
  label: string;
  help: string;
}

/** Asks first, because a secret that is removed cannot be looked up again. */
export function useRemoval() {
  const { view, change } = useConfig();
  return (name: string, path: KeyPath, text = t('Its hidden values are deleted from the config file.')) =>
    attempt(
      confirmed(t('Remove {name}?', { name }), text, t('Remove')).then(
        (isAgreed) => isAgreed && change([{ path: [...path], value: null }], view.version),
      ),
    );
}

export function NamedSecrets({ path, label, help, addLabel }: Props & { addLabel: string }) {
  const { view, change, isLocked } = useConfig();
  const remove = useRemoval();
  const names = Object.keys(valueAt(view.values, path) ?? {});
  const disabled = isLocked(path);
  const edit = (name?: string) =>
    showForm(
      name ? t('Replace {name}', { name }) : addLabel,
      <>
        {!name && <Input label={t('Name')} name="name" required pattern="[^=\s]+" data-autofocus />}
        <Input label={t('Value')} name="value" data-autofocus={name} />
        <p className="muted">{t('The value is saved in the config file, and is not shown again.')}</p>
      </>,
      async ({ text }) => {
        if (!name && names.includes(text('name')))
          throw new Error(t('{name} is set already. Replace its value in the list.', { name: text('name') }));
        await change([{ path: [...path, name ?? text('name')], value: text('value') }], view.version);
      },
    );
  const list = (
    <>
      {names.map((name) => (
        <div key={name} className="setting-secret">
          <span className="mono truncate">{name}</span>
          <span className="muted grow">{MASK}</span>
          <IconButton
            icon={Pencil}
            label={t('Replace {name}', { name })}
            {...{ disabled }}
            onClick={() => edit(name)}
          />
          <IconButton
            icon={Trash2}
            label={t('Remove {name}', { name })}
            disabled={disabled}
            onClick={() => remove(name, [...path, name])}
          />
        </div>
      ))}
      <LockNote path={path} />
    </>
  );
  return (
    <Row {...{ label, help }} keys={path.join('.')} below={list}>
      <Button icon={Plus} disabled={disabled} onClick={() => edit()}>
        {addLabel}
      </Button>
    </Row>
  );
}

export function SecretArguments({ path }: { path: KeyPath }) {
  const { view, change, isLocked } = useConfig();
  const remove = useRemoval();
  const count = (valueAt(view.values, path) as string[] | undefined)?.length ?? 0;
  const disabled = isLocked(path);
  const edit = () =>
    showForm(
      count ? t('Replace the arguments') : t('Set arguments'),
      <Lines label={t('Arguments, one on each line')} name="args" required data-autofocus />,
      ({ lines }) => change([{ path: [...path], value: lines('args') }], view.version),
    );
  const help = count
    ? t('{count, plural, one {# argument} other {# arguments}}, hidden because they may hold a token.', { count })
    : t('Extra arguments for the program. Default: none.');
  return (
    <Row label={t('Arguments')} help={help} keys={path.join('.')} below={<LockNote path={path} />}>
      {count > 0 && (
        <IconButton
          icon={Trash2}
          label={t('Remove the arguments')}
          disabled={disabled}
          onClick={() => remove(t('the arguments'), path)}
        />
      )}
      <Button disabled={disabled} onClick={edit}>
        {count ? t('Replace the arguments') : t('Set arguments')}
      </Button>
    </Row>
  );
}
