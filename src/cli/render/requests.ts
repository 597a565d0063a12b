// Formats a request in full, with nothing hidden, and the commands that answer it from another shell.
import type { Request, Task } from '../../protocol/records.ts';
import { markdownRows } from '../terminal/markdown.ts';
import { clean, oneLine, spelledOut } from '../text/clean.ts';
import { excerpt, shellWord, shortId } from '../text/format.ts';
import { paint } from '../text/output.ts';
import { diffLines } from './items.ts';

const BAR = paint.yellow('  │ ');
const HEADING = { approval: 'Approval needed', question: 'Question', plan: 'Plan to approve' };

export function requestLines(request: Request, tasks: Task[], columns: number): string[] {
  const asker = tasks.find(({ id }) => id === request.taskId)?.title;
  const from = request.taskId ? paint.dim(`  from ${asker ? `subagent "${excerpt(asker)}"` : 'a subagent'}`) : '';
  const title = request.kind === 'plan' ? '' : ` ${excerpt(request.title, 300)}`;
  const heading = `${paint.yellow(`? ${paint.bold(HEADING[request.kind])}`)}${title}${from}`;
  return [heading, ...bodyLines(request, columns - 4).map((line) => BAR + line)];
}

function bodyLines(request: Request, columns: number): string[] {
  switch (request.kind) {
    case 'approval': {
      const whole = (text?: string) => (text ? spelledOut(text).split('\n') : []);
      return [
        ...whole(request.command).map((line, index) => `${paint.dim(index ? ' ' : '$')} ${line}`),
        ...diffLines(request.diffs ?? [], spelledOut, true),
        ...whole(request.input),
        ...(request.reason ? [paint.dim(oneLine(request.reason))] : []),
      ];
    }
    case 'plan':
      return markdownRows(clean(request.plan), columns);
    case 'question':
      return request.questions.flatMap(({ text, options, multiple, secret, default: preset }) => [
        oneLine(text) +
          (multiple ? paint.dim(' (one or more)') : '') +
          (secret ? paint.dim(' (secret: give - as the answer, then type it at the hidden prompt)') : '') +
          (preset ? paint.dim(` (default: ${oneLine(preset.join(', '))})`) : ''),
        ...options.map(
          ({ label, description }, index) =>
            `  ${index + 1}. ${oneLine(label)}${description ? paint.dim(`  ${oneLine(description)}`) : ''}`,
        ),
      ]);
  }
}

/** The commands use the request's whole id, so that a command that is copied late cannot answer a later request. */
export function howToAnswer(request: Request, threadId: string): string[] {
  const [thread, id] = [shortId(threadId), shellWord(request.id)];
  const allow = `afterturn allow ${thread} ${id}`;
  const ways = (): string[] => {
    switch (request.kind) {
      case 'approval':
        return [allow, ...(request.always ? [`${allow} --always`] : [])];
      case 'plan':
        return [
          request.modes.length ? `${allow} [--mode ${oneLine(request.modes.map(({ id }) => id).join('|'))}]` : allow,
        ];
      case 'question':
        return [
          `afterturn answer ${thread} --request ${id}${request.questions.map(({ secret }) => (secret ? ' -' : ' ANSWER')).join('')}`,
        ];
    }
  };
  // The rule has its own line. As a `#` comment after the command, an interactive zsh would run any backticks in it.
  const grant = request.kind === 'approval' && request.always ? [`  With --always: ${grantOf(request.always)}`] : [];
  const commands = [...ways(), `afterturn deny ${thread} ${id}`].map((way) => `    ${way}`);
  return [...grant.map(paint.dim), '  Answer with one of:', ...commands];
}

export function grantOf(always: string): string {
  return spelledOut(always).replaceAll('\n', '\\n');
}

export function requestEndLine(request: Request, isOurs: boolean): string {
  const { answer, status } = request;
  const answers = Object.values(answer?.answers ?? {}).map((chosen) => chosen.join(', '));
  const verdict = () => {
    if (status === 'withdrawn') return 'Withdrawn';
    if (!answer) return 'No longer open';
    if (answer.decision === 'deny') return paint.red('Denied');
    if (answers.length) return paint.green('Answered');
    return paint.green(answer.decision === 'allow_always' ? 'Always allowed' : 'Allowed');
  };
  const said = excerpt(answer?.message ?? answers.join('; '), 200);
  const where = isOurs || !answer ? '' : ' from another client';
  return `  ${paint.dim('└')} ${verdict()}${where}${said && `: ${said}`}${isOurs ? '' : paint.dim(`  ${excerpt(request.title)}`)}`;
}
