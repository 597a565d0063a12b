// The command that reaches a machine, and what to tell the user when it does not.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { MachineAccess } from '../../protocol/remote.ts';
import type { Greeting } from '../../system/bridge-stream.ts';
import { builtFile, VERSION } from '../../system/build.ts';
import { quoted } from '../../system/shell.ts';
import { bridgeCommand, type Found, foundIn, withoutReport } from './far-search.ts';

/** Nobody can answer a prompt. The user's own port forwards, remote commands and control masters must not apply either. */
const SSH_OPTIONS = [
  'BatchMode=yes',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'ControlMaster=no',
  'ConnectTimeout=15',
].flatMap((option) => ['-o', option]);

const SSH_FAILED_EXIT = 255;
const NOT_FOUND_EXIT = 127;
const LAST_LINES = 6;

/** Why there is no link. */
export class LinkFault extends Error {
  /** The user must fix the cause. Retries are then slow, because many refused logins can get an address banned. */
  readonly needsUser: boolean;

  constructor(message: string, needsUser = false) {
    super(message);
    this.needsUser = needsUser;
  }
}

export function commandLine({ ssh, command = [], program }: MachineAccess): string[] {
  if (!ssh) return [...command, program ?? 'afterturn', 'bridge'];
  return ['ssh', '-T', ...SSH_OPTIONS, '--', ssh, bridgeCommand(program)];
}

/** Explains why the command ended before the bridge sent its greeting. */
export function faultOfExit(reach: MachineAccess, code: number | null, stderr: string): LinkFault {
  const said = lastLines(stderr) || `The command ended with ${code === null ? 'a signal' : `code ${code}`}.`;
  if (/Host key verification failed/.test(stderr))
    return new LinkFault(`${said}\nCheck its host key by logging in once: \`${prefixOf(reach)}\``, true);
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    const advice = 'Afterturn cannot type a password. Add a key to ssh-agent, or to the machine with ssh-copy-id.';
    return new LinkFault(`${said}\n${advice}`, true);
  }
  const found = foundIn(stderr);
  const advise = (advice: string) => new LinkFault(`${said}\n${advice}`, true);
  if (found.node === '' && code !== null && code !== SSH_FAILED_EXIT) {
    const install = found.program ? '' : ` Then run:\n\`${installCommand(reach, found)}\``;
    return advise(`Afterturn needs Node 20.19 or newer, and none was found there. Install it there.${install}`);
  }
  if (code !== NOT_FOUND_EXIT && !/executable file not found|unknown command 'bridge'/.test(stderr))
    return new LinkFault(said);
  if (/env: .?node.?: No such file|can't execute 'node'|node: (command )?not found/.test(stderr)) {
    const remedy = reach.ssh
      ? 'Give --program only the path of afterturn, or leave it out.'
      : 'End the command with `env PATH=FOLDER:/usr/bin:/bin`, where FOLDER holds the `node` that you use there.';
    return advise(`Afterturn is there, but Node is not on that command's PATH. ${remedy}`);
  }
  const where = reach.program
    ? `Afterturn is not at ${reach.program} there. Leave out --program, or give the path that \`command -v afterturn\` prints there.`
    : 'Afterturn was not found there. If `command -v afterturn` prints a path there, add the machine with it (--program).';
  return advise(`${where} To install it, run:\n\`${installCommand(reach, found)}\``);
}

export function faultOfGreeting(
  reach: MachineAccess,
  { version, daemon }: Greeting,
  stderr: string,
): LinkFault | undefined {
  const found = foundIn(stderr);
  const restart = commandThere(reach, found, [found.program ?? reach.program ?? 'afterturn', 'daemon', 'restart']);
  const differs = (what: string, command: string) =>
    new LinkFault(`${what}, and this machine runs ${VERSION}. Run:\n\`${command}\``, true);
  if (version !== VERSION)
    return differs(`It has Afterturn ${version}`, `${installCommand(reach, found)} && ${restart}`);
  return daemon.version === VERSION ? undefined : differs(`Its daemon is still ${daemon.version}`, restart);
}

export function lastLines(stderr: string): string {
  return stripVTControlCharacters(withoutReport(stderr))
    .trim()
    .split(/[\r\n]+/)
    .slice(-LAST_LINES)
    .join('\n');
}

/** Copies this installation to the machine, so that the versions match. `npm pack` would try to build it again. */
function installCommand(reach: MachineAccess, found: Found): string {
  const pack = `tar -czf - -C ${quoted(path.resolve(builtFile('daemon.js'), '../..'))} ./package.json ./LICENSE ./dist`;
  const install = ['npm', 'install', '-g', ...(found.prefix ? ['--prefix', found.prefix] : []), './afterturn.tgz'];
  return `${pack} | ${prefixOf(reach)} tee afterturn.tgz > /dev/null && ${commandThere(reach, found, install)}`;
}

/** Runs the command with the Node that was found on the machine, which may not be on ssh's own PATH. */
function commandThere(reach: MachineAccess, { node }: Found, words: string[]): string {
  const line = words.map(quoted).join(' ');
  return `${prefixOf(reach)} ${node ? quoted(`env PATH=${quoted(node)}:"$PATH" ${line}`) : line}`;
}

function prefixOf({ ssh, command = [] }: MachineAccess): string {
  return (ssh ? ['ssh', ssh] : command).map(quoted).join(' ');
}
