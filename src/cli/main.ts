#!/usr/bin/env node
// Every command pays for what this file imports, so commands load their own code on demand.
import { program } from './program.ts';

const words = process.argv.slice(2);

program.parseAsync(words.length ? words : ['open'], { from: 'user' }).catch(async (error: unknown) => {
  const { exitWith } = await import('./exit.ts');
  await exitWith(error, program.opts().json);
});
