import type { Client } from '../client/client.ts';
import { digestsOf } from '../client/trust.ts';
import type { Finding } from '../protocol/agents.ts';
import { AfterturnError, hasCode } from '../protocol/errors.ts';
import type { AskOptions } from './terminal/keyboard.ts';
import { spelledOut } from './text/clean.ts';
import { shellWord, shownPath, shownPlace } from './text/format.ts';
import { paint, unpainted } from './text/output.ts';

/** With --trust, a folder that keeps changing would otherwise make the command retry forever. */
const MAX_ROUNDS = 5;

interface Place {
  cwd: string;
  machine?: string;
  /** The folder is a new worktree that is deleted if the user refuses, so `afterturn trust` must not be suggested. */
  removedIfRefused?: boolean;
}

export interface TrustOptions extends AskOptions {
  trust?: boolean;
}

/** Formats findings. An untrusted one is shown with its content, or with its difference from the trusted version. */
export function findingLines(findings: Finding[]): string[] {
  return findings.flatMap(({ what, path, change, patch }) => [
    `  ${spelledOut(what).replaceAll('\n', '\\n')}${change ? ` (${change})` : ''}  ${paint.dim(shownPath(path))}`,
    ...(patch ? spelledOut(patch).split('\n') : []).map((line) => `    ${paintOf(line)(line)}`),
  ]);
}

const paintOf = (line: string) => (line.startsWith('+') ? paint.green : line.startsWith('-') ? paint.red : paint.dim);

/** Runs `action`. If it is refused because the folder is untrusted, asks the user for trust and runs it again. */
export async function withTrust<Result>(
  client: Client,
  { cwd, machine, removedIfRefused }: Place,
  options: TrustOptions,
  action: () => Promise<Result>,
): Promise<Result> {
  for (let round = 1; ; round++) {
    try {
      return await action();
    } catch (error) {
      if (!hasCode(error, 'folder_untrusted') || round > MAX_ROUNDS) throw error;
      const { findings = [] } = error;
      const state = findings.some(({ change }) => change) ? 'has changed since you trusted it. This' : '';
      const found = [
        `${shownPlace({ cwd, machine })} ${state && `${state} `}can run code or grant permissions as soon as an agent or git works there:`,
        ...findingLines(findings),
      ];
      const { confirm } = await import('./terminal/confirm.ts');
      const trusts = options.trust || (await confirm(options, found, 'Trust this folder?', 'Trust it and continue'));
      if (!trusts) {
        const place = `${machine ? `--machine ${machine} ` : ''}${shellWord(cwd)}`;
        const command = removedIfRefused ? '' : `run \`afterturn trust ${place}\` or `;
        const next = `No agent was started. If you trust it, ${command}add --trust.`;
        const lines = trusts === false ? [next] : [...found, next];
        throw new AfterturnError('folder_untrusted', unpainted(lines.join('\n')), findings);
      }
      await client.call('setTrust', { cwd, machine, shown: options.trust ? undefined : digestsOf(findings) });
    }
  }
}
