// Turns the messages of the Claude program itself, as opposed to the model's, into notices.

import type { ItemOf } from '../../../protocol/records.ts';
import { firstChars } from '../../../protocol/text.ts';
import { firstTimeFilter } from '../../common/first-times.ts';
import { notice, serverFailed } from '../../common/notice.ts';
import type { FrameOf, Host, InitFrame, SystemFrame } from './signals.ts';

type Level = ItemOf<'notice'>['level'];

export class Notices {
  readonly #host: Host;
  readonly #isNew = firstTimeFilter();
  #signInOutput = '';

  constructor(host: Host) {
    this.#host = host;
  }

  add(id: string, level: Level, text: string): void {
    this.#host.emit(notice(id, level, text));
  }

  /** Adds a notice only the first time, for a text that Claude repeats with every turn. */
  once(id: string, level: Level, text: string): void {
    if (this.#isNew(text)) this.add(id, level, text);
  }

  reportStartProblems({ uuid, mcp_servers: servers, plugin_errors: errors = [] }: InitFrame): void {
    const problems = [
      ...servers.filter(({ status }) => status === 'failed').map(({ name }) => serverFailed(name)),
      ...errors.map(({ plugin, message }) => `The plugin "${plugin}" did not load: ${message}`),
    ];
    for (const [at, text] of problems.entries()) this.once(`${uuid}-${at}`, 'warning', text);
    const signedOut = servers.filter(({ status, name }) => status === 'needs-auth' && this.#isNew(`sign in ${name}`));
    if (!signedOut.length) return;
    const names = signedOut.map(({ name }) => `"${name}"`).join(', ');
    const [subject, their] =
      signedOut.length > 1 ? [`servers ${names} need`, 'their'] : [`server ${names} needs`, 'its'];
    const advice = 'Sign in under "Tools and skills" in the thread\'s menu, or with `afterturn tools sign-in`.';
    // A claude.ai account comes with connectors that the user may never have wanted, so those cause no warning.
    const level = signedOut.every(({ source }) => source === 'claudeai') ? 'info' : 'warning';
    this.add(`${uuid}-sign-in`, level, `The MCP ${subject} a sign-in, so Claude lacks ${their} tools. ${advice}`);
  }

  /** The level `info` is hidden, as in Claude's terminal, which shows it only in the transcript view. */
  informed({ uuid, level, content, prevent_continuation }: SystemFrame<'informational'>): void {
    if (level === 'info' && !prevent_continuation) return;
    this.add(uuid, level === 'warning' || prevent_continuation ? 'warning' : 'info', content);
  }

  /** The text can end with a keyboard shortcut for Claude's terminal, which is removed. */
  notified({ uuid, priority, text }: SystemFrame<'notification'>): void {
    if (priority !== 'low') this.once(uuid, 'info', text.replace(/ · ctrl\+\w to \w+$/, ''));
  }

  compacted({ uuid, compact_metadata: { trigger } }: SystemFrame<'compact_boundary'>): void {
    const why = trigger === 'auto' ? 'The context was nearly full, so Claude' : 'Claude';
    this.add(uuid, 'info', `${why} compacted the conversation into a summary.`);
  }

  hookEnded({ uuid, outcome, hook_name, stderr }: SystemFrame<'hook_response'>): void {
    if (outcome === 'error')
      this.once(uuid, 'warning', `The hook ${hook_name} failed. ${firstChars(stderr, 500)}`.trim());
  }

  /** Shows the output of a command such as `awsAuthRefresh`, often a link. Each frame repeats the earlier lines. */
  signingIn({ uuid, isAuthenticating, output, error }: FrameOf<'auth_status'>): void {
    const said = output.join('\n');
    const added = (said.startsWith(this.#signInOutput) ? said.slice(this.#signInOutput.length) : said).trim();
    this.#signInOutput = isAuthenticating ? said : '';
    if (added) this.add(uuid, 'info', `Claude is signing in:\n${added}`);
    if (error) this.once(`${uuid}-error`, 'warning', `Claude's sign-in reported an error: ${error}`);
  }
}
