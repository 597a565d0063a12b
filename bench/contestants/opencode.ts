// The pinned `opencode serve`: a host, a store, a web app and an agent in one process.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Plays } from '../../src/scripted/model.ts';
import { readLines } from '../../src/system/lines.ts';
import { openHost } from '../../test/support/host.ts';
import { opencodeEnvironment } from '../../test/support/opencode.ts';
import { closedLater } from '../cleanup.ts';
import { type Conversation, terminate, turnListener } from './contestant.ts';

interface Message {
  info: { role: string };
  parts: { text?: string }[];
}

export async function opencode(plays?: Plays) {
  const host = closedLater(await openHost(plays, { start: false, setUp: opencodeEnvironment }));
  const { cwd, env } = host;
  const password = randomUUID();
  const headers = { authorization: `Basic ${btoa(`opencode:${password}`)}` };
  let server: ChildProcess;
  let url = '';
  let listening: Promise<void> | undefined;
  const turns = new Map<string, ReturnType<typeof turnListener>>();

  async function send(path: string, body?: object): Promise<IncomingMessage> {
    const options = { method: body ? 'POST' : 'GET', headers: { ...headers, 'content-type': 'application/json' } };
    const [response] = await once(request(url + path, options).end(JSON.stringify(body)), 'response');
    if (response.statusCode >= 300) throw new Error(`opencode refused ${path}: ${await text(response)}`);
    return response;
  }
  const call = async (path: string, body?: object) => JSON.parse((await text(await send(path, body))) || '{}');

  /** One stream carries every session's events, as in opencode's own page. */
  async function listen(): Promise<void> {
    const events = await send('/event');
    closedLater({ close: () => events.destroy() });
    readLines(
      events.on('error', () => {}),
      Number.POSITIVE_INFINITY,
      (line) => {
        const { type, properties } = JSON.parse(line.slice('data:'.length));
        if (type === 'message.part.delta') turns.get(properties.sessionID)?.add(properties.delta);
        if (type === 'session.idle') turns.get(properties.sessionID)?.end();
      },
    );
  }

  async function open(): Promise<Conversation> {
    // With a title it does not ask the model for one.
    const { id } = await call('/session', { title: 'Benchmark' });
    listening ??= listen();
    await listening;
    return {
      id,
      async ask(prompt, onText) {
        const turn = turnListener(onText);
        turns.set(id, turn);
        await call(`/session/${id}/prompt_async`, { parts: [{ type: 'text', text: prompt }] });
        return turn.whole;
      },
      show: () => call(`/session/${id}/message`),
      async stored() {
        const messages: Message[] = await call(`/session/${id}/message`);
        const replies = messages.filter(({ info }) => info.role === 'assistant');
        return replies.map(({ parts }) => parts.map((part) => part.text ?? '').join(''));
      },
    };
  }

  return {
    host,
    open,
    addressOf: (id: string) => `${url}/server/${Buffer.from(url).toString('base64url')}/session/${id}`,
    signIn: async () => ({ extraHTTPHeaders: headers }),
    async start() {
      const child = spawn('opencode', ['serve', '--port=0'], {
        cwd,
        env: { ...env, OPENCODE_SERVER_PASSWORD: password },
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      server = child;
      listening = undefined;
      const [line] = await once(createInterface(child.stdout), 'line');
      url = line.match(/http:\S+/)[0];
      // Its cheapest call: any other first sets up the project.
      await call('/global/health');
    },
    stop: () => terminate(server),
    pids: async () => [server.pid as number],
  };
}
