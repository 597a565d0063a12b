import type { Command } from 'commander';
import { renderUnicodeCompact } from 'uqr';
import { daemon } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { pick } from '../ids.ts';
import { clean } from '../text/clean.ts';
import { ago, excerpt, forwarding, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';

interface PairOptions extends JsonOption {
  tailscale?: boolean;
  off?: boolean;
}

export function define(program: Command): void {
  add(program, 'pair [name]', 'show a QR code that signs a phone in', pair)
    .option('--tailscale', 'first serve paired devices on your tailnet, through Tailscale Serve')
    .option('--off', 'stop serving through Tailscale instead');
  const group = addGroup(program, 'device', 'list and revoke paired devices and signed-in browsers');
  add(group, 'list', 'list them (the default)', list, { isDefault: true }).alias('ls');
  add(group, 'revoke <device>', 'sign a device out, immediately and permanently', revoke).alias('rm');
}

async function pair(name: string | undefined, options: PairOptions): Promise<void> {
  const client = await daemon();
  if (options.off) {
    const said = 'Afterturn is not served through Tailscale. Devices stay paired until you revoke them.';
    return report(options, await client.call('stopTailscale'), said);
  }
  if (options.tailscale) await client.call('startTailscale');
  const link = await client.call('createPairingLink', { name });
  if (options.json) return report(options, link);
  // The blocks draw the QR code's light squares, so the colours are set in case the terminal's theme is light.
  const code = renderUnicodeCompact(link.url, { border: 2 }).split('\n');
  note(...code.map((line) => paint.bgBlack(paint.whiteBright(line))), '');
  note('Scan this, or open the link on the device. It works once, for five minutes.');
  print(link.url);
  if (options.tailscale) {
    note(
      '',
      'The device must be on your tailnet. The first visit can take a minute, while Tailscale gets a certificate.',
      'To stop serving there, run `afterturn pair --tailscale --off`.',
    );
  }
  if (!link.loopbackOnly) return;
  note(
    '',
    paint.yellow('Afterturn listens only on this machine, so the device must forward the port first:'),
    `  ${forwarding(link.url)}`,
    'Or run `afterturn pair --tailscale`. For another proxy or a certificate of your own, set "remoteAccess" in the config.',
  );
}

async function list(options: JsonOption): Promise<void> {
  const { devices, tailscale } = await (await daemon()).call('listDevices');
  if (tailscale && !options.json) note(clean(tailscale.problem ?? `Served through Tailscale at ${tailscale.url}`));
  const rows = devices.map(({ id, paired, createdAt, lastSeenAt, name }) => [
    shortId(id),
    paired ? 'paired' : 'browser',
    ago(createdAt),
    ago(lastSeenAt),
    excerpt(name),
  ]);
  const empty = 'No device is signed in. Try `afterturn pair` or `afterturn open`.';
  await reportList(options, { devices, tailscale }, { header: ['ID', 'KIND', 'ADDED', 'SEEN', 'NAME'], rows, empty });
}

async function revoke(named: string, options: JsonOption): Promise<void> {
  const client = await daemon();
  const { devices } = await client.call('listDevices');
  const [byName, namesake] = devices.filter(({ name }) => name === named);
  const device =
    byName && !namesake
      ? byName
      : pick(named, {
          noun: 'device',
          entries: devices,
          describe: ({ name }) => name,
          listedBy: 'afterturn device ls',
        });
  await client.call('revokeDevice', { deviceId: device.id });
  report(options, device, `Revoked ${excerpt(device.name)}.`);
}
