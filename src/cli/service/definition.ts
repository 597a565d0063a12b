// The files that tell systemd and launchd how to run the daemon.
import { AfterturnError } from '../../protocol/errors.ts';

export interface ServiceDefinition {
  name: string;
  command: string[];
  env: Record<string, string>;
  log: string;
}

export function systemdUnit({ command, env }: ServiceDefinition): string {
  return `[Unit]
Description=Afterturn, a host for coding agents
StartLimitIntervalSec=30
StartLimitBurst=10

[Service]
ExecStart=${systemdCommand(command)}
${Object.entries(env)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join('\n')}
# \`afterturn daemon stop\` exits with 0, and stays stopped.
Restart=on-failure
RestartSec=1
# The runner and its agents outlive the daemon.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

export function systemdCommand(command: string[]): string {
  const [program = '', ...args] = command;
  if (/["'\\]/.test(program)) {
    throw new AfterturnError('unsupported', `systemd cannot run ${program}: its path has a quote or a backslash.`);
  }
  // systemd.service(5): `$` is expanded in a command's arguments, but not in its program or in Environment=.
  const words = [program, ...args.map((word) => word.split('$').join('$$'))];
  return words.map(unitWord).join(' ');
}

/** systemd.syntax(7): C escapes inside double quotes. systemd.unit(5): `%` begins a specifier. */
function unitWord(word: string): string {
  return JSON.stringify(word).replaceAll('%', '%%');
}

export function launchdPlist({ name, command, env, log }: ServiceDefinition): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(name)}
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    ${plistString(word)}`).join('\n')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([key, value]) => `    <key>${key}</key>${plistString(value)}`)
  .join('\n')}
  </dict>
  <key>RunAtLoad</key><true/>
  <!-- "afterturn daemon stop" exits with 0, and stays stopped. -->
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>1</integer>
  <!-- The runner and its agents outlive the daemon. -->
  <key>AbandonProcessGroup</key><true/>
  <!-- Otherwise launchd throttles the agents' builds. -->
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${plistString(log)}
</dict>
</plist>
`;
}

export function plistString(value: string): string {
  return `<string>${value.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}
