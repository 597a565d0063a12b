// Helpers for an agent's process: reading its JSON lines, explaining its exit, and limiting waits for it.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../protocol/limits.ts';
import type { Failure } from '../../protocol/records.ts';
import { lastChars } from '../../protocol/text.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { readLines } from '../../system/lines.ts';
import { hiding, secretsOfChild } from '../../system/secrets.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';

const MAX_STDERR_CHARS = 600;
/** The wait for the last output is limited, because a descendant can keep the pipes open after the process exits. */
const DRAIN_TIMEOUT_MS = 1000;
const START_TIMEOUT_MS = 90_000;
const CALL_TIMEOUT_MS = 120_000;

/** Calls `onFrame` for each line of JSON. A line that is not JSON, or makes `onFrame` throw, is logged and skipped. */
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
      log('skipped a frame', error);
    }
  });
}

/** Resolves with the reason why the process ended, after its last output has been read. */
export function exitOf(child: ChildProcessWithoutNullStreams, label: string): Promise<Failure> {
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (more) => {
    stderr = lastChars(stderr + more, MAX_STDERR_CHARS);
  });
  return new Promise((resolve) => {
    const finish = (how: string) => {
      const said = hiding(secretsOfChild.get(child) ?? [], stripVTControlCharacters(stderr)).trim();
      const message = `${label} ${how}${said && `, saying: ${said}`}. The next message starts it again.`;
      resolve({ code: 'agent_exited', message });
    };
    const ended = (code: number | null, signal: string | null) =>
      finish(signal ? `was ended by ${signal}` : `exited with code ${code}`);
    child.on('error', (error) => finish(`could not be run (${error.message})`));
    child.stdout.on('error', (error) => finish(`could not be read (${error.message})`));
    child.on('close', ended);
    child.on('exit', (code, signal) => void sleep(DRAIN_TIMEOUT_MS).then(() => ended(code, signal)));
  });
}

export async function withinStartLimit<Value>(label: string, starting: Promise<Value>): Promise<Value> {
  if (await settlesWithin(systemClock, START_TIMEOUT_MS, starting)) return starting;
  const message = `${label} did not start within ${START_TIMEOUT_MS / 1000} s. Run it in this folder to see why.`;
  throw new AgentFailure('agent_unavailable', message);
}

/** Limits the wait for a call that is not part of a runner command. The runner limits those commands itself. */
export async function withinCallLimit<Value>(label: string, method: string, answer: Promise<Value>): Promise<Value> {
  if (await settlesWithin(systemClock, CALL_TIMEOUT_MS, answer)) return answer;
  throw new Error(`${label} did not answer ${method} within ${CALL_TIMEOUT_MS / 1000} s`);
}
