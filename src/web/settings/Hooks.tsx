// The commands and webhooks that get each notification.
import { Plus } from 'lucide-react';
import { APPEND, HIDDEN } from '../../protocol/key-paths.ts';
import type { AlertKind } from '../../protocol/notifications.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { formatList } from '../ui/format.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { useConfig } from './context.ts';
import { Group, LockNote, Row } from './Field.tsx';
import { Input, Lines, showForm, type Typed } from './FormDialog.tsx';
import { NamedSecrets, useRemoval } from './Secrets.tsx';

interface Hook {
  command?: string[];
  webhook?: string;
  on?: AlertKind[];
  timeoutSeconds?: number;
}

const KINDS: Record<AlertKind, string> = {
  request: t('Needs you'),
  failed: t('Failed'),
  done: t('Done'),
  replied: t('Replied, with work still running'),
  paused: t('Paused at a limit'),
  extra_usage: t('Uses paid extra usage'),
  pull_request: t('Pull request news'),
};

const nameOf = ({ command, webhook }: Hook) => (webhook ?? command?.[0] ?? '').replace(HIDDEN, '…');

async function sendTest(): Promise<void> {
  const { deliveries } = await client.call('testNotification', onShownMachine());
  const failures = deliveries.flatMap(({ to, error }) => (error ? `${to}: ${error}` : []));
  toast(failures.join('\n') || t('The test was delivered.'));
}

export function Hooks() {
  const { view, change, isLocked } = useConfig();
  const remove = useRemoval();
  const hooks = (view.values.notify ?? []) as Hook[];
  const disabled = isLocked(['notify']);

  function edit(kind: 'command' | 'webhook', index = APPEND) {
    const hook = hooks[index];
    const added = kind === 'command' ? t('Add a command') : t('Add a webhook');
    showForm(
      hook ? t('Edit {name}', { name: nameOf(hook) }) : added,
      <HookFields {...{ kind, hook }} />,
      async (typed) => {
        const value = { ...hook, ...hookOf(typed) };
        await change([{ path: ['notify', index], value }], hook && view.version);
      },
    );
  }

  return (
    <>
      <Group
        title={t('Commands and webhooks')}
        help={t('Each gets a notification when a thread that you are not watching needs you, fails or is done.')}
      >
        <Row
          label={t('{count, plural, =0 {None yet} one {# is set up} other {# are set up}}', { count: hooks.length })}
          below={<LockNote path={['notify']} />}
        >
          {hooks.length > 0 && <Button onClick={() => attempt(sendTest())}>{t('Send a test')}</Button>}
          <Button icon={Plus} disabled={disabled} onClick={() => edit('webhook')}>
            {t('Add a webhook')}
          </Button>
          <Button icon={Plus} disabled={disabled} onClick={() => edit('command')}>
            {t('Add a command')}
          </Button>
        </Row>
      </Group>
      {hooks.map((hook, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a hook has no identity but its place
        <Group key={index} title={nameOf(hook)}>
          <Row
            label={hook.webhook ? t('Webhook') : t('Command')}
            help={hook.on ? formatList(hook.on.map((kind) => KINDS[kind])) : t('Every kind of notification')}
            keys={['command', 'webhook', 'on', 'timeoutSeconds'].map((key) => `notify.${index}.${key}`).join(' ')}
          >
            <Button disabled={disabled} onClick={() => remove(nameOf(hook), ['notify', index])}>
              {t('Remove')}
            </Button>
            <Button disabled={disabled} onClick={() => edit(hook.webhook ? 'webhook' : 'command', index)}>
              {t('Edit')}
            </Button>
          </Row>
          {hook.webhook && (
            <NamedSecrets
              path={['notify', index, 'headers']}
              label={t('Headers')}
              help={t('Sent with each request, such as a token.')}
              addLabel={t('Add a header')}
            />
          )}
        </Group>
      ))}
    </>
  );
}

/** A secret that was left empty is left out, so that it stays as it is. */
function hookOf({ text, lines, all }: Typed): Hook {
  const on = all('on') as AlertKind[];
  if (!on.length) throw new Error(t('Choose at least one kind of notification.'));
  return {
    ...(text('webhook') && { webhook: text('webhook') }),
    ...(text('command') && { command: lines('command') }),
    on: on.length < Object.keys(KINDS).length ? on : undefined,
    timeoutSeconds: text('timeout') ? Number(text('timeout')) : undefined,
  };
}

function HookFields({ kind, hook }: { kind: 'command' | 'webhook'; hook?: Hook }) {
  const secret = { name: kind, required: !hook, placeholder: hook && t('Hidden. Leave it empty to keep it') };
  return (
    <>
      {kind === 'webhook' ? (
        <Input label={t('URL')} type="url" {...secret} data-autofocus />
      ) : (
        <Lines label={t('The program, then each argument on a line of its own')} {...secret} data-autofocus />
      )}
      <fieldset>
        <legend>{t('Send when a thread is in this state')}</legend>
        {Object.entries(KINDS).map(([id, label]) => (
          <label key={id} className="check">
            <input type="checkbox" name="on" value={id} defaultChecked={hook?.on?.includes(id as AlertKind) ?? true} />
            {label}
          </label>
        ))}
      </fieldset>
      <Input
        label={t('Seconds that a delivery may take')}
        name="timeout"
        type="number"
        step="any"
        placeholder="10"
        defaultValue={hook?.timeoutSeconds}
      />
    </>
  );
}
