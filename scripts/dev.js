// `npm run dev`: the web app with hot reload, on a daemon with a throwaway home and the scripted model.
import path from 'node:path';
import { parseArgs } from 'node:util';
import react from '@vitejs/plugin-react';
import { createServer } from 'vite';
import {
  backgroundShell,
  fail,
  numbered,
  paced,
  reply,
  say,
  shell,
  subagent,
  tool,
  use,
} from '../src/scripted/steps.ts';
import { openHost } from '../test/support/host.ts';
import { initRepository } from '../test/workspace/repos.ts';

const { port } = parseArgs({ options: { port: { type: 'string', default: '5173' } } }).values;

const question = {
  question: 'Which colour?',
  header: 'Colour',
  multiSelect: false,
  options: ['Red', 'Blue'].map((label) => ({ label, description: `Paint it ${label.toLowerCase()}` })),
};
const plays = {
  edit: [
    () => use(tool('Write', { file_path: path.join(host.cwd, 'notes.md'), content: `${new Date()}\n` })),
    say('Done.'),
  ],
  run: [use(shell('touch marker && ls')), say('It ran.')],
  ask: [use(tool('AskUserQuestion', { questions: [question] })), say('Noted.')],
  background: [use(backgroundShell('sleep 10')), say('It runs in the background.')],
  subagent: [reply(say('Handing this on.'), use(subagent('slow'))), say('The subagent is at work.')],
  slow: [say(paced(numbered('word', 300), 50))],
  fail: [fail(400, 'The scripted model refuses.')],
};
const markers = Object.keys(plays).map((name) => `##${name}`);
const hint = say(`This model is scripted. Send one of: ${markers.map((marker) => `\`${marker}\``).join(', ')}.`);

const host = await openHost({ ...plays, other: [hint], wake: [say('The background work has ended.')] });
initRepository(host.cwd);

const vite = await createServer({
  root: path.join(import.meta.dirname, '../src/web'),
  plugins: [react()],
  cacheDir: path.join(import.meta.dirname, '../.cache/vite'),
  // The Host header is passed on as it is, so the daemon sees a page of its own origin.
  server: { host: '127.0.0.1', port: Number(port), proxy: { '/api/': { target: host.url, ws: true } } },
});
await vite.listen();

// Vite's own handler would exit before the daemon has been ended.
process.removeAllListeners('SIGTERM');
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => host.close().finally(() => process.exit()));

const { hash } = new URL((await host.client.call('createSignInLink', { cwd: host.cwd })).url);
console.log(`Open ${vite.resolvedUrls.local[0]}${hash}`);
console.log(`The command line: AFTERTURN_HOME=${host.paths.folder} node dist/afterturn.js`);
console.log(`Messages that the model knows: ${markers.join(' ')}. Ctrl-C ends it all and removes the home.`);
