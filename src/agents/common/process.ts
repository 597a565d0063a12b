// What every adapter needs of its agent's process: JSON lines, and the reason for its end.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../protocol/limits.ts';
import type { Failure } from '../../protocol/records.ts';
import { lastChars } from '../../protocol/text.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { readLines } from '../../system/lines.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';

const STDERR_CHARS = 600;
/** A descendant can hold the pipes open after the process itself is gone. */
const DRAIN_MS = 1000;
const START_MS = 90_000;
const CALL_MS = 120_000;

/** Calls `onFrame` for each line of JSON. Any other line, and a frame that throws, is logged and stops nothing. */
export function readJsonLines<Frame>(
  source: Readable,
  log: AgentContext['log'],
  onFrame: (frame: Frame) => void,
  frameBytes: number = LIMITS.agentFrameBytes,
) {
  readLines(source, frameBytes, (line) => {
    try {
      onFrame(JSON.parse(line));
    } catch (error) {
      log('passed over a frame', error);
    }
  });
}

/** Resolves, once its last output has been read, with why the process ended. */
export function exitOf(child: ChildProcessWithoutNullStreams, label: string): Promise<Failure> {
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (more) => {
    stderr = lastChars(stderr + more, STDERR_CHARS);
  });
  return new Promise((resolve) => {
    const finish = (how: string) => {
      const said = stripVTControlCharacters(stderr).trim();
      const message = `${label} ${how}${said && `, saying: ${said}`}. The next message starts it again.`;
      resolve({ code: 'agent_exited', message });
    };
    const ended = (code: number | null, signal: string | null) =>
      finish(signal ? `was ended by ${signal}` : `exited with code ${code}`);
    child.on('error', (error) => finish(`could not be run (${error.message})`));
    child.stdout.on('error', (error) => finish(`could not be read (${error.message})`));
    child.on('close', ended);
    child.on('exit', (code, signal) => void sleep(DRAIN_MS).then(() => ended(code, signal)));
  });
}

/** Bounds the wait for an agent to come up. */
export async function withinStartLimit<Value>(label: string, starting: Promise<Value>): Promise<Value> {
  if (await settlesWithin(systemClock, START_MS, starting)) return starting;
  const message = `${label} did not start within ${START_MS / 1000} s. Run it in this folder to see what holds it up.`;
  throw new AgentFailure('agent_unavailable', message);
}

/** Bounds a call that no command of the runner's waits for. */
export async function withinCallLimit<Value>(label: string, method: string, answer: Promise<Value>): Promise<Value> {
  if (await settlesWithin(systemClock, CALL_MS, answer)) return answer;
  throw new Error(`${label} did not answer ${method} within ${CALL_MS / 1000} s`);
}
