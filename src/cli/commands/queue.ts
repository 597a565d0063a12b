import type { Command } from 'commander';
import { add, addGroup } from '../grammar.ts';
import { currentState, namedThread, pick } from '../ids.ts';
import { readText } from '../message.ts';
import { wholeNumber } from '../options.ts';
import { STATUS_PAINT } from '../render/paints.ts';
import { heldLines } from '../render/status.ts';
import { counted, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';

export function define(program: Command): void {
  const group = addGroup(program, 'queue', 'list and change queued messages');
  add(group, 'list [thread]', 'list them (the default)', list, { isDefault: true }).alias('ls');
  add(group, 'edit <thread> <message> [text...]', "replace a message's text", edit);
  add(group, 'move <thread> <message>', 'move a message within the queue', move).argument(
    '<place>',
    '1 is next',
    wholeNumber(1),
  );
  add(group, 'withdraw <thread> [message]', 'remove a message from the queue', withdraw).alias('rm');
  add(group, 'restore <thread> <message>', 'undo a withdrawal', restore);
  add(group, 'send <thread> [message]', 'send a message now; it joins a running turn', sendNow).option(
    '--interrupt',
    'cancel the running turn instead',
  );
  add(group, 'resume <thread>', 'resume a paused queue', resume);
}

async function list(name: string | undefined, options: JsonOption): Promise<void> {
  const thread = await currentState(await namedThread(name));
  const { queue } = thread;
  let place = 0;
  const rows = queue.map(({ id, state, hold, text, attachments }) => [
    state === 'sent' ? '' : String(++place),
    shortId(id),
    STATUS_PAINT[state](hold === 'denied' ? hold : state),
    `${attachments.length ? paint.dim(`[${counted(attachments.length, 'file')}] `) : ''}${excerpt(text, 200)}`,
  ]);
  const header = ['PLACE', 'ID', 'STATE', 'TEXT'];
  await reportList(options, { queue }, { header, rows, empty: 'No messages are queued.', remarks: heldLines(thread) });
}

async function edit(name: string, prefix: string, words: string[], options: JsonOption): Promise<void> {
  const text = await readText(words);
  const { client, ids } = await findMessage(name, prefix);
  report(options, await client.call('updateMessage', { ...ids, text }), `Changed to: ${excerpt(text)}`);
}

async function move(name: string, prefix: string, place: number, options: JsonOption): Promise<void> {
  const { client, ids, text } = await findMessage(name, prefix);
  report(options, await client.call('updateMessage', { ...ids, index: place - 1 }), `Moved: ${text}`);
}

async function withdraw(name: string, prefix: string | undefined, options: JsonOption): Promise<void> {
  const { client, ids, text } = await findMessage(name, prefix);
  const undo = `Undo with \`afterturn queue restore ${shortId(ids.threadId)} ${ids.messageId}\`.`;
  report(options, await client.call('withdrawMessage', ids), `Withdrawn: ${text}\n${undo}`);
}

async function restore(name: string, messageId: string, options: JsonOption): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const receipt = await client.call('restoreMessage', { threadId, messageId });
  report(options, receipt, `Restored. The message is ${receipt.state}.`);
}

async function sendNow(name: string, prefix: string | undefined, options: JsonOption & { interrupt?: boolean }) {
  const { client, ids, text } = await findMessage(name, prefix);
  const whenBusy = options.interrupt ? 'interrupt' : 'steer';
  report(options, await client.call('sendMessageNow', { ...ids, whenBusy }), `Sent: ${text}`);
}

async function resume(name: string, options: JsonOption): Promise<void> {
  const { client, threadId, summary } = await namedThread(name);
  await client.call('resumeQueue', { threadId });
  const resumed = summary.heldMessages;
  const next = `Follow with \`afterturn watch ${shortId(threadId)}\`.`;
  report(
    options,
    { resumed },
    resumed ? `Resumed ${counted(resumed, 'message')}. ${next}` : 'The queue was not paused.',
  );
}

async function findMessage(name: string, prefix?: string) {
  const { client, threadId } = await namedThread(name);
  const { queue } = await currentState({ client, threadId });
  const message = pick(prefix, {
    noun: 'queued message',
    entries: queue.filter(({ state }) => state !== 'sent'),
    describe: ({ text }) => text,
    listedBy: `afterturn queue ${shortId(threadId)}`,
  });
  return { client, ids: { threadId, messageId: message.id }, text: excerpt(message.text) };
}
