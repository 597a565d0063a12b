// Only a handshake tells whether a command is an ACP agent, and whether it is signed in.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import spawn from 'cross-spawn';
import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { AgentFailure } from '../adapter.ts';
import { exitOf, readJsonLines } from '../common/process.ts';
import { type Fields, fields } from './frames.ts';
import { shakeHands, unlessStuck } from './handshake.ts';
import { type Program, prepare } from './launch.ts';
import { failureOf } from './outcome.ts';
import type { Preset } from './presets.ts';
import type { Wire } from './wire.ts';

const ANSWER_MS = 25_000;

export async function check(preset: Preset, launch: Launch): Promise<AgentCheck> {
  let program: Program;
  try {
    program = await prepare(preset, launch);
  } catch (error) {
    return { state: 'missing', fix: messageOf(error) };
  }
  const { file, args, env, label } = program;
  // The home folder has no configuration but the user's own.
  const cwd = launch.env.HOME ?? launch.env.USERPROFILE;
  const detached = process.platform !== 'win32';
  const child = spawn(file, args, { env, cwd, detached, windowsHide: true }) as ChildProcessWithoutNullStreams;
  child.stdin.on('error', () => {});
  const wire = oneCallAtATime(child, label);
  let version: string | undefined;

  async function isSignedIn(): Promise<boolean> {
    const offer = await shakeHands(wire, label);
    version = offer.version;
    if (offer.tellsSignIn) return (await wire.request('auth/status', {})).state !== 'unauthenticated';
    const { sessionId } = await wire.request('session/new', { cwd, mcpServers: [] });
    if (offer.canDelete) await wire.request('session/delete', { sessionId }).catch(() => {});
    return true;
  }

  try {
    const isReady = await unlessStuck(isSignedIn(), program, child.stdout, ANSWER_MS);
    return { path: file, version, ...(isReady ? { state: 'ready' } : { state: 'signed_out', fix: preset.signIn }) };
  } catch (error) {
    const { code, message } = failureOf(error, program);
    return { path: file, version, state: code === 'signed_out' ? code : 'broken', fix: message };
  } finally {
    const isAlive = child.exitCode === null && child.signalCode === null;
    if (isAlive && child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGKILL');
    await wire.ended;
  }
}

/** Not through the SDK: a check runs in the daemon, which would keep the memory of its schemas for good. */
function oneCallAtATime(child: ChildProcessWithoutNullStreams, label: string): Pick<Wire, 'request' | 'ended'> {
  let id = 0;
  let answer = (_: Fields) => {};
  const ended = exitOf(child, label);
  const ignore = () => {};
  readJsonLines<Fields>(child.stdout, ignore, (frame) => frame.id === id && !frame.method && answer(frame));
  const request = (method: string, params: Fields) =>
    new Promise<Fields>((resolve, reject) => {
      answer = ({ result, error }) => (error ? reject(error) : resolve(fields(result)));
      void ended.then(({ code, message }) => reject(new AgentFailure(code, message)));
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    });
  return { request, ended };
}
