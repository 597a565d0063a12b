// A model API on loopback that answers from a script, so that real agents run with no account.
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './anthropic.ts';
import { chat } from './chat.ts';
import { type Dialect, type Prompt, sendJson } from './dialect.ts';
import { gemini } from './gemini.ts';
import { responses } from './responses.ts';
import { type Hold, type Piece, type Step, say } from './steps.ts';

/** The daemon opens every side question with these words. */
const SIDE_QUESTION = 'This is a side question.';
const DIALECTS: Dialect[] = [anthropic, responses, chat, gemini];

/** Identifies a step by the name of its play and its index in that play. */
export interface StepPosition {
  name: string;
  index: number;
}

export interface ModelRequest extends Prompt, StepPosition {
  body: unknown;
  headers: IncomingHttpHeaders;
}

/**
 * A play is a named list of model replies to one prompt. The last `##name` in the newest user text starts that play.
 * Otherwise, a tool result continues the play that made the call, a task notification starts "wake", and anything else
 * starts "other". An agent's side requests get "aside". A missing step answers "<name>-<index>".
 */
export type Plays = Record<string, (Step | ((request: ModelRequest) => Step | Promise<Step>))[]>;

export interface ModelOptions {
  /** Replaces the `##name` markers. It returns the name of the play that this text starts, if any. */
  pick?(text: string): string | undefined;
}

export interface ScriptedModel {
  url: string;
  requests: ModelRequest[];
  /** Counts the requests so far for any step of the play. */
  count(name: string): number;
  /** Waits until the play has had `times` requests, and resolves with the last of them. */
  requested(name: string, times?: number): Promise<ModelRequest>;
  close(): Promise<void>;
}

const lastMarker = (text: string) => text.match(/(?<=##)[a-z0-9]+/gi)?.at(-1);

export async function startScriptedModel(
  plays: Plays = {},
  { pick = lastMarker }: ModelOptions = {},
): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const afterCall = new Map<string, StepPosition>();
  const named = (name: string) => requests.filter((request) => request.name === name);

  function locate({ text, results, aside }: Prompt): StepPosition {
    // The user's side question offers no tools either, but it is not a request that the agent makes for itself.
    const name = aside && !text.includes(SIDE_QUESTION) ? 'aside' : pick(text);
    if (name) return { name, index: 0 };
    const continued = afterCall.get(results.at(-1)?.callId ?? '');
    return continued ?? { name: text.includes('<task-notification>') ? 'wake' : 'other', index: 0 };
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const path = incoming.url?.split('?')[0] ?? '';
    const dialect = DIALECTS.find((candidate) => candidate.serves(path));
    if (!dialect) {
      const fixed = DIALECTS.map(({ fixedAnswers }) => fixedAnswers[path]).find(Boolean);
      return sendJson(response, fixed ? 200 : 404, fixed ?? {});
    }
    const body = await json(incoming);
    const prompt = dialect.read(body);
    const { name, index } = locate(prompt);
    const request = { ...prompt, name, index, body, headers: incoming.headers };
    requests.push(request);
    arrivals.emit('request');

    const written = plays[name]?.[index] ?? say(`${name}-${index}`);
    const step = typeof written === 'function' ? await written(request) : written;
    if (step.before) await wait(step.before, signal);
    if (step.error) return sendJson(response, step.error.status, dialect.errorBody(step.error), step.error.headers);
    for (const [header, value] of Object.entries(step.headers ?? {})) response.setHeader(header, value);
    const calls = (step.tools ?? []).map((call) => ({ ...call, id: `toolu_${freshId()}` }));
    for (const { id } of calls) afterCall.set(id, { name, index: index + 1 });
    await dialect.write(response, body, {
      id: freshId(),
      reasoning: step.reasoning === undefined ? undefined : chunksOf([step.reasoning], signal),
      text: step.text === undefined ? undefined : chunksOf([step.text], signal),
      calls,
      drop: step.drop === true,
    });
  }

  const server = createServer((incoming, response) => {
    const hangUp = new AbortController();
    response.once('close', () => hangUp.abort());
    answer(incoming, response, hangUp.signal).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The script failed: ${error}` } });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    count: (name) => named(name).length,
    async requested(name, times = 1) {
      for (;;) {
        const request = named(name)[times - 1];
        if (request) return request;
        await once(arrivals, 'request');
      }
    },
    close() {
      const closed = new Promise<void>((resolve) => server.close(() => resolve()));
      server.closeAllConnections();
      return closed;
    },
  };
}

const freshId = () => randomBytes(8).toString('hex');

const wait = (hold: Hold, signal: AbortSignal) =>
  'pauseMs' in hold ? sleep(hold.pauseMs, undefined, { signal }) : hold.pass();

async function* chunksOf(pieces: Iterable<Piece> | AsyncIterable<Piece>, signal: AbortSignal): AsyncIterable<string> {
  for await (const piece of pieces) {
    signal.throwIfAborted();
    if (typeof piece === 'string') yield piece;
    else if (typeof piece === 'function') yield piece();
    else if ('pauseMs' in piece || 'pass' in piece) await wait(piece, signal);
    else yield* chunksOf(piece, signal);
  }
}
