// The ports on which the daemon listens.
import { useState } from 'react';
import { shownMachine, useMayCall } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { showDevices, showMachines } from '../remote/dialogs.ts';
import { Button } from '../ui/Button.tsx';
import { formatList } from '../ui/format.ts';
import { useConfig } from './context.ts';
import { Field, Group, LockNote, Row } from './Field.tsx';
import { Input, Lines, showForm, type Typed } from './FormDialog.tsx';
import { useRemoval } from './Secrets.tsx';

interface RemoteAccess {
  hosts: string[];
  tls: 'proxy' | { cert: string; key: string };
  port: number;
  address?: string;
}

const PATH = ['remoteAccess'];
const LOOPBACK = '127.0.0.1';

export function Access() {
  const { view, change, isLocked } = useConfig();
  const remove = useRemoval();
  const mayManage = useMayCall()('listDevices') && !shownMachine.getState();
  const remote = view.values.remoteAccess as RemoteAccess | undefined;
  const disabled = isLocked(PATH);
  const edit = () =>
    showForm(t('Port for paired devices'), <RemoteFields remote={remote} />, (typed) =>
      change([{ path: PATH, value: remoteOf(typed), was: remote ?? null }]),
    );
  const summary = remote
    ? t('Listens on port {port} of {address}, for {hosts}.', {
        port: String(remote.port),
        address: remote.address ?? LOOPBACK,
        hosts: formatList(remote.hosts),
      })
    : t('For your own proxy or certificate. Pairing through Tailscale needs none. Default: off.');
  return (
    <Group title={t('Access')}>
      <Field
        path={['port']}
        kind="number"
        label={t('Port on this machine')}
        help={t('Other open pages must then be opened again.')}
        otherwise={t('automatic')}
      />
      <Row
        label={t('Port for paired devices')}
        help={summary}
        keys={['hosts', 'tls', 'port', 'address'].map((key) => `remoteAccess.${key}`).join(' ')}
        below={<LockNote path={PATH} />}
      >
        {remote && (
          <Button
            disabled={disabled}
            onClick={() => remove(t('this port'), PATH, t('Devices that use it are disconnected.'))}
          >
            {t('Remove')}
          </Button>
        )}
        <Button disabled={disabled} onClick={edit}>
          {remote ? t('Edit') : t('Set up')}
        </Button>
      </Row>
      {mayManage && (
        <Row label={t('Devices and machines')} help={t('Pair a phone, revoke a device, or add another machine.')}>
          <Button onClick={showDevices}>{t('Devices')}</Button>
          <Button onClick={showMachines}>{t('Machines')}</Button>
        </Row>
      )}
    </Group>
  );
}

function remoteOf({ text, lines }: Typed): RemoteAccess {
  return {
    hosts: lines('hosts'),
    tls: text('cert') ? { cert: text('cert'), key: text('key') } : 'proxy',
    port: Number(text('port')),
    address: text('address') || undefined,
  };
}

function RemoteFields({ remote }: { remote?: RemoteAccess }) {
  const files = remote?.tls === 'proxy' ? undefined : remote?.tls;
  const [hasProxy, setHasProxy] = useState(!files);
  return (
    <>
      <Lines
        label={t('Host names that devices use, one on each line')}
        name="hosts"
        required
        defaultValue={remote?.hosts.join('\n')}
        data-autofocus
      />
      <Input label={t('Port')} name="port" type="number" min={0} max={65535} required defaultValue={remote?.port} />
      <Input
        label={t('IP address to listen on')}
        name="address"
        placeholder={LOOPBACK}
        defaultValue={remote?.address}
      />
      <label className="check">
        <input type="checkbox" checked={hasProxy} onChange={() => setHasProxy(!hasProxy)} />
        {t('A proxy in front provides TLS')}
      </label>
      {!hasProxy && (
        <>
          <Input label={t('Certificate file (PEM)')} name="cert" required defaultValue={files?.cert} />
          <Input label={t('Key file (PEM)')} name="key" required defaultValue={files?.key} />
        </>
      )}
    </>
  );
}
