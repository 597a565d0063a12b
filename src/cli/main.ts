#!/usr/bin/env node
// Every command pays for what this file imports, so all else is loaded on demand.

const words = process.argv.slice(2);
let wantsJson = () => false;

async function main(): Promise<unknown> {
  // Loading the parser is a good part of the time that these two take, and they need none.
  const line = words.join('\0');
  if (line === 'ls') return (await import('./commands/ls.ts')).ls({});
  const [isServe, port] = /^serve(?:\0--port\0(\d+))?$/.exec(line) ?? [];
  if (isServe && Number(port ?? 0) < 2 ** 16) {
    return (await import('./commands/serve.ts')).serve({ port: port ? Number(port) : undefined });
  }
  const firstWord = words.find((word) => word !== '--json');
  const program = await (await import('./program.ts')).loadProgram(firstWord ?? 'open');
  wantsJson = () => program.opts().json;
  return program.parseAsync(firstWord === undefined ? ['open', ...words] : words, { from: 'user' });
}

main().catch(async (error: unknown) => (await import('./exit.ts')).exitWith(error, wantsJson()));
