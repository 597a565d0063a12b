import { type Command, Option } from 'commander';
import type { UndoPreview } from '../../protocol/rewind.ts';
import { rewindSize } from '../../protocol/rewind-choices.ts';
import { CommandError } from '../exit.ts';
import { chosenTurn, turnsOf } from '../find-turn.ts';
import { add } from '../grammar.ts';
import { importedThread, shortener } from '../ids.ts';
import { STOP_FLAG, type StopOption, withStopOffer } from '../in-the-way.ts';
import { type FileOptions, fileLines, onlyOf, withChoices } from '../rewind-files.ts';
import { confirm } from '../terminal/confirm.ts';
import { oneLine } from '../text/clean.ts';
import { ago, counted, shortId } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

interface RewindOptions extends TrustOptions, FileOptions, StopOption {
  files?: boolean;
  onlyFiles?: boolean;
  undo?: string | true;
  resend?: string;
  preview?: boolean;
  force?: boolean;
}

export function define(program: Command): void {
  add(program, 'turns [thread]', "list a thread's turns", turns);
  const NOT_WITH_UNDO = ['files', 'onlyFiles', 'resend'];
  add(program, 'rewind <thread> [turn]', 'remove a turn and all later turns', rewind)
    .option('--files', 'also revert the changes that these turns made to files')
    .addOption(new Option('--only-files', 'revert the files, and keep the conversation').conflicts('resend'))
    .option('--resend <text>', "send this in place of that turn's message")
    .option('--preview', 'only show what would change')
    .option('-f, --force', 'do not ask')
    .option(...STOP_FLAG)
    .option('--keep <path...>', 'leave these files or folders as they are')
    .option('--include <path...>', 'also revert these files, which the preview leaves out or lists as blocked')
    .addOption(
      new Option('--undo [id]', 'bring back the turns and files of the last rewind, or of this one').conflicts(
        NOT_WITH_UNDO,
      ),
    )
    .addOption(new Option('--undo-files', 'the same as --undo').implies({ undo: true }).conflicts(NOT_WITH_UNDO));
  add(program, 'rewinds [thread]', 'list the rewinds that can be undone', rewinds);
  add(program, 'fork <thread> [turn]', 'create a thread that continues from a turn, and print its id', fork)
    .option('--agent <name>', 'continue with this agent')
    .option('--mode <mode>', "its permission mode; by default one that allows no more than the original's")
    .option('--title <title>', "the new thread's title");
}

async function turns(name: string | undefined, options: JsonOption): Promise<void> {
  const all = await turnsOf(await importedThread(name));
  const short = shortener(all);
  const rows = all.map((turn, at) => [`${at + 1}`, short(turn.id), ago(turn.startedAt), turn.status, turn.about]);
  const lines = all.length ? await table(rows, ['#', 'ID', 'BEGAN', 'STATUS', 'MESSAGE']) : ['No turns yet.'];
  report(options, { turns: all }, ...lines);
}

async function rewinds(name: string | undefined, options: JsonOption): Promise<void> {
  const { client, threadId } = await importedThread(name);
  const listed = await client.call('listRewinds', { threadId });
  const short = shortener(listed.rewinds);
  const rows = listed.rewinds.map((each) => {
    const what = each.state === 'done' ? each.kind : `${each.kind}, ${each.state.replace('_', ' ')}`;
    return [short(each.id), ago(each.at), what, rewindSize(each), oneLine(each.about ?? '')];
  });
  const lines = rows.length ? await table(rows, ['ID', 'MADE', 'KIND', 'KEEPS', 'MESSAGE']) : ['No rewind to undo.'];
  report(options, listed, ...lines);
}

async function rewind(name: string, which: string | undefined, options: RewindOptions): Promise<void> {
  const thread = await importedThread(name);
  const { client, threadId, summary } = thread;
  if (options.undo) return undo(thread, options);
  const all = await turnsOf(thread);
  const turn = chosenTurn(all, which, threadId);
  const count = all.length - all.indexOf(turn);
  const chooses = Boolean(options.keep || options.include);
  const [files, conversation] = [options.files || options.onlyFiles || chooses, !options.onlyFiles];
  const what = `${conversation ? '' : 'the file changes of '}${counted(count, 'turn')}, from "${turn.about}" on`;

  const shown = files
    ? withChoices(await client.call('previewRewind', { threadId, turnId: turn.id }), options)
    : undefined;
  const about = [`This takes back ${what}.`, ...fileLines(shown)];
  if (options.preview) return report(options, { turnId: turn.id, turns: count, files: shown }, ...about);
  const only = shown && onlyOf(shown);
  if (!options.force) {
    const isSure = await confirm(options, about, 'Rewind?', 'Rewind');
    if (isSure === undefined)
      throw new CommandError('needs_user', `This would take back ${what}. Add --force to do it.`);
    if (!isSure) throw new CommandError('stopped', 'Nothing was changed.');
  }
  const input = { threadId, turnId: turn.id, lastTurnId: all.at(-1)?.id, only, conversation, text: options.resend };
  const done = await withStopOffer(thread, options, () =>
    withTrust(client, summary, options, () => client.call('rewind', input)),
  );
  const next = [
    (conversation || done.files?.files.length) && `\`afterturn rewind ${shortId(threadId)} --undo\` brings it back.`,
    done.sentId && `Sent. Follow with \`afterturn watch ${shortId(threadId)}\`.`,
  ];
  report(options, done, `Took back ${what}.`, ...fileLines(done.files), ...next.flatMap((line) => line || []));
}

/** An undo needs no confirmation, because it keeps everything that it replaces. */
async function undo({ client, threadId }: Awaited<ReturnType<typeof importedThread>>, options: RewindOptions) {
  const start = options.undo;
  const listed = async () => (await client.call('listRewinds', { threadId })).rewinds;
  const matching = typeof start === 'string' ? (await listed()).filter(({ id }) => id.startsWith(start)) : undefined;
  if (matching && matching.length !== 1)
    throw new CommandError(
      'not_found',
      `"${start}" is not the id of one rewind. \`afterturn rewinds ${shortId(threadId)}\` lists them.`,
    );
  const preview = await client.call('previewUndo', { threadId, rewindId: matching?.[0]?.id });
  const shown = { ...preview, ...withChoices(preview, options) };
  const lines = (verb: string, { rewind: { turns }, laterTurns, ...files }: UndoPreview) => [
    `${verb} ${rewindSize({ turns, files: files.files.length })}${laterTurns ? `, in place of ${counted(laterTurns, 'later turn')}` : ''}.`,
    ...(preview.rewind.files ? fileLines(files) : []),
  ];
  if (options.preview) return report(options, shown, ...lines('This brings back', shown));
  const { lastTurnId } = preview;
  const done = await withStopOffer({ client, threadId }, options, () =>
    client.call('undoRewind', { threadId, rewindId: preview.rewind.id, lastTurnId, only: onlyOf(shown) }),
  );
  const [kept] = done.laterTurns || done.files.length ? await listed() : [];
  const redo = kept
    ? [`\`afterturn rewind ${shortId(threadId)} --undo ${shortId(kept.id)}\` brings back what it replaced.`]
    : [];
  report(options, done, ...lines('Brought back', done), ...redo);
}

async function fork(
  name: string,
  which: string | undefined,
  { agent, mode, title, ...options }: TrustOptions & { agent?: string; mode?: string; title?: string },
): Promise<void> {
  const thread = await importedThread(name);
  const { client, threadId, summary } = thread;
  const turnId = which === undefined ? undefined : chosenTurn(await turnsOf(thread), which, threadId).id;
  const made = await withTrust(client, summary, options, () =>
    client.call('forkThread', { threadId, turnId, agent, mode, title }),
  );
  if (agent && made.settings.mode && !options.json) note(`Its mode is ${oneLine(made.settings.mode)}.`);
  report(options, made, made.id);
}
