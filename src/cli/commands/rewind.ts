import type { RewindPreview } from '../../protocol/git.ts';
import { Unmet } from '../exit.ts';
import { chosenTurn, turnsOf } from '../find-turn.ts';
import { caughtUpThread, shortener } from '../ids.ts';
import { confirm } from '../terminal/confirm.ts';
import { oneLine } from '../text/clean.ts';
import { ago, counted, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

interface RewindOptions extends TrustOptions {
  files?: boolean;
  onlyFiles?: boolean;
  undoFiles?: boolean;
  resend?: string;
  preview?: boolean;
  force?: boolean;
}

export async function turns(name: string | undefined, options: JsonOption): Promise<void> {
  const all = await turnsOf(await caughtUpThread(name));
  const short = shortener(all);
  const rows = all.map((turn, at) => [`${at + 1}`, short(turn.id), ago(turn.startedAt), turn.status, turn.about]);
  const lines = all.length ? await table(rows, ['#', 'ID', 'BEGAN', 'STATUS', 'MESSAGE']) : ['No turns yet.'];
  report(options, { turns: all }, ...lines);
}

export async function rewind(name: string, which: string | undefined, options: RewindOptions): Promise<void> {
  const thread = await caughtUpThread(name);
  const { client, threadId, summary } = thread;
  if (options.undoFiles) {
    const undone = await client.call('undoRewind', { threadId });
    return report(options, undone, ...fileLines(undone), 'The files are as they were before the rewind.');
  }
  const all = await turnsOf(thread);
  const turn = chosenTurn(all, which, threadId);
  const count = all.length - all.indexOf(turn);
  const [files, conversation] = [options.files || options.onlyFiles, !options.onlyFiles];
  const what = `${conversation ? '' : 'the file changes of '}${counted(count, 'turn')}, from "${turn.about}" on`;

  if (options.preview || !options.force) {
    const preview = files ? await client.call('previewRewind', { threadId, turnId: turn.id }) : undefined;
    const about = [`This takes back ${what}.`, ...fileLines(preview)];
    if (options.preview) return report(options, { turnId: turn.id, turns: count, files: preview }, ...about);
    const isSure = await confirm(options, about, 'Rewind?', 'Rewind');
    if (isSure === undefined) throw new Unmet('needs_user', `This would take back ${what}. Add --force to do it.`);
    if (!isSure) throw new Unmet('stopped', 'Nothing was changed.');
  }
  const input = { threadId, turnId: turn.id, files, conversation, text: options.resend };
  const done = await withTrust(client, summary, options, () => client.call('rewind', input));
  const next = [
    done.files?.files.length && `\`afterturn rewind ${shortId(threadId)} --undo-files\` puts the files back.`,
    done.sentId && `Sent. Follow with \`afterturn watch ${shortId(threadId)}\`.`,
  ];
  report(options, done, `Took back ${what}.`, ...fileLines(done.files), ...next.flatMap((line) => line || []));
}

export async function fork(
  name: string,
  which: string | undefined,
  { agent, mode, title, ...options }: TrustOptions & { agent?: string; mode?: string; title?: string },
): Promise<void> {
  const thread = await caughtUpThread(name);
  const { client, threadId, summary } = thread;
  const turnId = which === undefined ? undefined : chosenTurn(await turnsOf(thread), which, threadId).id;
  const made = await withTrust(client, summary, options, () =>
    client.call('forkThread', { threadId, turnId, agent, mode, title }),
  );
  if (agent && made.settings.mode && !options.json) note(`Its mode is ${oneLine(made.settings.mode)}.`);
  report(options, made, made.id);
}

function fileLines(preview?: RewindPreview): string[] {
  if (!preview) return [];
  const lines = [
    ...preview.files.map(({ path, action }) => `  ${action.padEnd(8)} ${oneLine(path)}`),
    ...preview.leftOut.map(({ path, reason }) => paint.dim(`  leave    ${oneLine(`${path}: ${reason}`)}`)),
    ...preview.blocked.map(({ path, reason }) => paint.red(`  blocked  ${oneLine(`${path}: ${reason}`)}`)),
  ];
  return lines.length ? lines : ['  No file changes.'];
}
