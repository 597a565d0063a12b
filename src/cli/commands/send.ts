import { type Command, Option } from 'commander';
import type { WhenBusy } from '../../protocol/records.ts';
import { add } from '../grammar.ts';
import { currentState, importedThread } from '../ids.ts';
import { followAnswer, type MessageOptions, receiptFor } from '../live/answer.ts';
import { currentSeq } from '../live/follow.ts';
import { deliver, draft } from '../message.ts';
import { type CheckOptions, checkOf, withCheck, withFollowing, withMessage, withVerbose } from '../options.ts';
import { type SavedOptions, withSaved } from '../saved-prompt.ts';
import { shortId } from '../text/format.ts';
import { report } from '../text/output.ts';
import { withTrust } from '../trust.ts';

interface SendOptions extends MessageOptions, CheckOptions, SavedOptions {
  follow?: boolean;
  whenBusy?: WhenBusy;
}

export function define(program: Command): void {
  const command = add(program, 'send <thread>', 'send a message; on a busy thread it queues', send)
    .option('-f, --follow', 'follow the answer, as `run` does')
    .addOption(
      new Option('--when-busy <how>', 'what to do with the message if the thread is busy').choices([
        'queue',
        'steer',
        'interrupt',
        'reject',
      ]),
    )
    .addOption(new Option('--steer', 'join the running turn').implies({ whenBusy: 'steer' }).conflicts('interrupt'))
    .addOption(
      new Option('--interrupt', 'cancel the running turn and send this next').implies({ whenBusy: 'interrupt' }),
    );
  withVerbose(withFollowing(withCheck(withMessage(command))));
}

async function send(name: string, words: string[], options: SendOptions): Promise<void> {
  const hasText = options.saved !== undefined;
  const message = {
    check: checkOf(options),
    ...(await draft(hasText && !words.length ? [''] : words, options.attach, hasText)),
  };
  const { client, threadId, summary } = await importedThread(name, { required: true });
  message.text = await withSaved(message.text, options, summary);
  const afterSeq = currentSeq(await currentState({ client, threadId }));
  await withTrust(client, summary, options, () => deliver(client, threadId, message, options.whenBusy));
  const sent = { client, threadId, messageId: message.id, afterSeq };
  if (options.follow || options.until || options.timeout) return followAnswer(sent, options);
  const receipt = await receiptFor(sent, options);
  const isWaiting = receipt.state === 'queued' && options.whenBusy !== 'interrupt';
  const outcome = isWaiting ? `Queued as ${shortId(receipt.id)}, behind the running turn.` : 'Sent.';
  report(options, receipt, `${outcome} Follow with \`afterturn watch ${shortId(threadId)}\`.`);
}
