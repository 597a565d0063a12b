#!/usr/bin/env node
// Anything that this file imports slows down every command, so everything is loaded on demand.

const words = process.argv.slice(2);
let wantsJson = () => false;

async function main(): Promise<unknown> {
  // A plain `ls` and `serve` skip the parser, because loading it would take a large part of their start-up time.
  const line = words.join('\0');
  if (line === 'ls') return (await import('./commands/ls.ts')).ls({});
  const [isServe, port] = /^serve(?:\0--port\0(\d+))?$/.exec(line) ?? [];
  if (isServe && Number(port ?? 0) < 2 ** 16) {
    return (await import('./commands/serve.ts')).serve({ port: port ? Number(port) : undefined });
  }
  const typed = words.every((word) => word === '--json') ? ['open', ...words] : words;
  const program = await (await import('./program.ts')).loadProgram(typed);
  wantsJson = () => program.opts().json;
  return program.parseAsync(typed, { from: 'user' });
}

main().catch(async (error: unknown) => (await import('./exit.ts')).exitWith(error, wantsJson()));
