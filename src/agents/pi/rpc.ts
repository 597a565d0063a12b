// A client for one `pi --mode rpc` process.

import type { Failure } from '../../protocol/records.ts';
import { wellFormedJson } from '../../protocol/text.ts';
import { NAMED_TOOLS } from '../../protocol/tools.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { guarded } from '../common/guarded.ts';
import { installSource } from '../common/install-source.ts';
import { exitOf, readJsonLines } from '../common/process.ts';
import type { Located } from '../discovery.ts';
import extensionSource from './extension.ts?raw';
import type { Command, Frame, Response } from './frames.ts';
import toolsSource from './tools-extension.ts?raw';

function extensionsFor({ stateFolder, callTool }: AgentContext): string[] {
  const approvals = installSource(stateFolder, 'approvals', extensionSource);
  if (!callTool) return [approvals];
  const tools = `${toolsSource}\nexport default offering(${JSON.stringify(NAMED_TOOLS)});\n`;
  return [approvals, installSource(stateFolder, 'tools', tools)];
}

export class Rpc {
  readonly exit: Promise<Failure>;
  readonly #stdin: NodeJS.WritableStream;
  readonly #waiting = new Map<string, (response: Response) => void>();
  #lastId = 0;

  constructor(
    context: AgentContext,
    located: Located,
    args: string[],
    onFrame: (frame: Exclude<Frame, Response>) => void,
  ) {
    // `--approve` is needed as Pi cannot ask for trust in RPC mode. The user has already trusted the folder.
    const fixed = ['--mode', 'rpc', '--approve', ...extensionsFor(context).flatMap((file) => ['--extension', file])];
    const child = context.spawn(located.path, [...fixed, ...context.launch.args, ...args], { env: located.env });
    this.#stdin = child.stdin;
    this.exit = exitOf(child, 'Pi');
    const read = guarded(context, (frame: Frame) => {
      if (frame.type !== 'response') return onFrame(frame);
      const onResponse = this.#waiting.get(frame.id ?? '');
      this.#waiting.delete(frame.id ?? '');
      onResponse?.(frame);
    });
    readJsonLines(child.stdout, context.log, read);
  }

  write(command: Command, onResponse?: (response: Response) => void): void {
    const id = String(++this.#lastId);
    if (onResponse) this.#waiting.set(id, onResponse);
    this.#stdin.write(`${wellFormedJson({ id, ...command })}\n`);
  }

  call<Data>(command: Command): Promise<Data> {
    return new Promise((resolve, reject) => {
      this.write(command, ({ success, data, error }) => (success ? resolve(data as Data) : reject(new Error(error))));
      void this.exit.then(({ code, message }) => reject(new AgentFailure(code, message)));
    });
  }

  /** When its stdin closes, Pi shuts its extensions down and exits. */
  async end(): Promise<void> {
    this.#stdin.end();
    await this.exit;
  }
}
