// What Claude says about itself, as against what the model says.

import type { ItemOf } from '../../../protocol/records.ts';
import { firstChars } from '../../../protocol/text.ts';
import { firstTimes } from '../../common/first-times.ts';
import { notice } from '../../common/notice.ts';
import type { FrameOf, Host, InitFrame, SystemFrame } from './signals.ts';

type Level = ItemOf<'notice'>['level'];

export class Notices {
  readonly #host: Host;
  readonly #isNew = firstTimes();

  constructor(host: Host) {
    this.#host = host;
  }

  add(id: string, level: Level, text: string): void {
    this.#host.emit(notice(id, level, text));
  }

  /** For what Claude repeats with every turn. */
  once(id: string, level: Level, text: string): void {
    if (this.#isNew(text)) this.add(id, level, text);
  }

  setUp({ uuid, mcp_servers: servers, plugin_errors: errors = [] }: InitFrame): void {
    const problems = [
      ...servers
        .filter(({ status }) => status === 'failed')
        .map(({ name }) => `The MCP server "${name}" did not start. \`claude mcp list\` in this folder checks it.`),
      ...errors.map(({ plugin, message }) => `The plugin "${plugin}" did not load: ${message}`),
    ];
    for (const [at, text] of problems.entries()) this.once(`${uuid}-${at}`, 'warning', text);
  }

  /** Claude's own terminal shows the level `info` only in its transcript view. */
  informed({ uuid, level, content, prevent_continuation }: SystemFrame<'informational'>): void {
    if (level === 'info' && !prevent_continuation) return;
    this.add(uuid, level === 'warning' || prevent_continuation ? 'warning' : 'info', content);
  }

  /** Its text can end with a key of Claude's own terminal. */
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

  nearLimit({ uuid, rate_limit_info: { status } }: FrameOf<'rate_limit_event'>): void {
    if (status === 'allowed_warning') this.once(uuid, 'warning', 'You are close to your usage limit. /usage shows it.');
  }
}
