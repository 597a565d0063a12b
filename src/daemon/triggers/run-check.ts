// Runs a check command once, in its thread's folder.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { CheckResult } from '../../thread/check.ts';
import { mayBeRepository } from '../../workspace/repository.ts';
import { approveTyped } from '../commands/approval.ts';
import type { CommandRunner } from '../commands/runner.ts';
import type { Core } from '../core/feature.ts';
import { isSnapshot } from '../workspace/checkout.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import { usefulPart, withoutTiming } from './check-output.ts';

export type RunCheckParts = Core & { commands: CommandRunner; workspaces: Workspaces };

export async function runCheck(
  parts: RunCheckParts,
  threadId: string,
  command: string,
  signal: AbortSignal,
): Promise<CheckResult | undefined> {
  const cwd = parts.engine.find(threadId)?.head.cwd;
  if (!cwd) return undefined;
  // Approval only spares a later question, so a failure to record it must not keep the check from running.
  await approveTyped(parts.store, cwd, 'check', command).catch(() => {});
  const tree = await treeOf(parts, threadId, cwd).catch(() => undefined);
  const { outcome, failure, output } = await parts.commands.run({ command, cwd, signal });
  if (outcome === 'stopped' || outcome === 'interrupted') return undefined;
  const fingerprint = createHash('sha256')
    .update(JSON.stringify([tree, failure, withoutTiming(output)]))
    .digest('base64url');
  return { failure, output: usefulPart(output), fingerprint, coversFiles: tree !== undefined };
}

/** It waits behind the snapshot of the turn's end, so what the check writes is no part of that turn's diff. */
async function treeOf({ workspaces }: RunCheckParts, threadId: string, cwd: string): Promise<string | undefined> {
  if (!existsSync(cwd) || !mayBeRepository(cwd)) return undefined;
  const { checkout } = workspaces.trackerOf(threadId);
  const taken = await checkout.queue(() => checkout.attempt());
  return isSnapshot(taken) ? taken.tree : undefined;
}
