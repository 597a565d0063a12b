// Checks an agent with a handshake, the only way to tell whether a command speaks ACP and is signed in.
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import coerce from 'semver/functions/coerce.js';
import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { JsonRpc } from '../common/json-rpc.ts';
import { runProbe, startProbe } from '../discovery.ts';
import { homeIn } from '../folders.ts';
import { accountOf } from './account.ts';
import { environmentOf } from './environment.ts';
import { shakeHands, unlessSigningIn, unlessStuck } from './handshake.ts';
import { type Program, prepare } from './launch.ts';
import { failureOf } from './outcome.ts';
import type { Preset } from './presets.ts';

const CHECK_TIMEOUT_MS = 25_000;

export async function check(preset: Preset, launch: Launch): Promise<AgentCheck> {
  let program: Program;
  try {
    program = await prepare(preset, launch);
  } catch (error) {
    return { state: 'missing', fix: messageOf(error) };
  }
  const { file, args, env, label } = program;
  const scratch = mkdtempSync(path.join(tmpdir(), 'afterturn-'));
  const { child, kill } = startProbe({ path: file, env: environmentOf(program, scratch) }, args);
  const rpc = new JsonRpc(child, { label, log() {} });
  let version: string | undefined;
  let account: AgentCheck['account'];

  async function isSignedIn(): Promise<boolean> {
    const offer = await shakeHands(rpc, label);
    version = offer.version;
    if (offer.reportsAuthStatus) {
      const status = await rpc.call('auth/status', {});
      account = accountOf(status);
      return status.state !== 'unauthenticated';
    }
    const { sessionId } = await rpc.call('session/new', { cwd: homeIn(env), mcpServers: [] });
    if (offer.canDelete) await rpc.call('session/delete', { sessionId }).catch(() => {});
    return true;
  }

  try {
    const isReady = await unlessStuck(unlessSigningIn(isSignedIn(), program, child.stdout), label, CHECK_TIMEOUT_MS);
    // CodeBuddy's handshake has no version. Only presets get `--version`, which a custom command might misread.
    if (program.isPreset)
      version ??= coerce((await runProbe({ path: file, env }, [...launch.args, '--version'])).stdout)?.version;
    return {
      path: file,
      version,
      ...(isReady ? { state: 'ready', account } : { state: 'signed_out', fix: preset.signIn }),
    };
  } catch (error) {
    const { code, message } = failureOf(error, program);
    return { path: file, version, state: code === 'signed_out' ? code : 'broken', fix: message };
  } finally {
    kill();
    await rpc.ended;
    // Windows cannot delete a folder while a file in it is open, and that must not fail the check.
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}
