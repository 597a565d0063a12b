// Finds the Claude program to run, and checks that its version is supported.
import { createRequire } from 'node:module';
import type { Launch } from '../../protocol/events.ts';
import { tryOr } from '../../system/try-or.ts';
import { AgentFailure } from '../adapter.ts';
import type { Located } from '../discovery.ts';
import { INSTALL } from './choices.ts';

const SDK = '@anthropic-ai/claude-agent-sdk';

/** The pinned SDK ships this version. Several frames that we read are untyped, and no older version was tested. */
const MIN_VERSION = '2.1.358';

/** Without these, a message cannot be matched to its turn, and Stop cannot choose what to cancel. */
const REQUIRED_CAPABILITIES = [
  'msg_lifecycle_v1',
  'request_marker_lists_v1',
  'interrupt_receipt_v1',
  'interrupt_cancel_queued_v1',
];

const UPGRADE = 'Update it, or remove its "command" from the config to use the Claude that comes with Afterturn.';

export async function locateClaude(launch: Launch): Promise<Located> {
  if (launch.command) {
    const { locate } = await import('../discovery.ts');
    return locate({ name: 'claude', install: INSTALL }, launch);
  }
  const path = bundledProgram();
  if (path) return { path, env: launch.env };
  const fix = `Install Afterturn again with npm's optional packages, or give a Claude's path as "command" in the config.`;
  throw new AgentFailure('agent_unavailable', `Claude for ${process.platform}-${process.arch} is missing. ${fix}`);
}

export function signInCommand(program: string, { args }: Launch): string {
  return [program, ...args, 'auth', 'login'].map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
}

export function versionProblem(version: string | undefined): string | undefined {
  if (version && version.localeCompare(MIN_VERSION, 'en', { numeric: true }) >= 0) return undefined;
  return `Afterturn needs Claude ${MIN_VERSION} or later, and this one is ${version ?? 'older'}. ${UPGRADE}`;
}

export function capabilityProblem(capabilities: string[] = []): string | undefined {
  const missing = REQUIRED_CAPABILITIES.filter((name) => !capabilities.includes(name));
  return missing.length ? `This Claude lacks ${missing.join(', ')}, which Afterturn needs. ${UPGRADE}` : undefined;
}

/** The report that tells this is slow to make, so it is made once. */
let hasGlibc: boolean | undefined;

/** This repeats the SDK's own search, because calling that would load the whole SDK into the daemon. */
function bundledProgram(): string | undefined {
  const { resolve } = createRequire(createRequire(import.meta.url).resolve(SDK));
  const file = process.platform === 'win32' ? 'claude.exe' : 'claude';
  const [plain, musl] = ['', '-musl'].map((libc) =>
    tryOr(() => resolve(`${SDK}-${process.platform}-${process.arch}${libc}/${file}`), undefined),
  );
  if (!plain || !musl) return plain ?? musl;
  hasGlibc ??= 'glibcVersionRuntime' in (process.report.getReport() as { header: object }).header;
  return hasGlibc ? plain : musl;
}
