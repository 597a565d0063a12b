// Negotiates the protocol version, and reads the agent's capabilities.

import type { Readable } from 'node:stream';
import { VERSION } from '../../system/build.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { AgentFailure } from '../adapter.ts';
import { type Fields, fields, string } from '../common/fields.ts';
import type { JsonRpc } from '../common/json-rpc.ts';
import { pauseAfterCancelMs } from './hints.ts';
import type { Program } from './launch.ts';

export interface Offer {
  protocol: 1 | 2;
  name?: string;
  version?: string;
  images: boolean;
  httpMcp: boolean;
  /** The methods that can resume a session, best first. */
  resumeMethods: string[];
  canClose: boolean;
  canDelete: boolean;
  reportsAuthStatus: boolean;
  /** How long a prompt must wait after a cancelled turn. */
  pauseAfterCancelMs?: number;
}

const info = { name: 'afterturn', title: 'Afterturn', version: VERSION };
const elicitation = { form: {} };
const AS_PROTOCOL_1 = {
  protocolVersion: 1,
  clientInfo: info,
  clientCapabilities: { elicitation, subagents: {}, plan: {}, session: { compaction: {}, notices: {} } },
};
/** This request has the fields of both protocol versions, so that an agent of either version can answer it. */
const AS_EITHER = { ...AS_PROTOCOL_1, protocolVersion: 2, info, capabilities: { elicitation } };

export async function shakeHands(rpc: JsonRpc, label: string): Promise<Offer> {
  const answer = await rpc.call('initialize', AS_EITHER).catch(() => rpc.call('initialize', AS_PROTOCOL_1));
  const { protocolVersion } = answer;
  if (protocolVersion !== 1 && protocolVersion !== 2) {
    const message = `${label} speaks version ${protocolVersion} of ACP, and Afterturn 1 and 2. Upgrade the older one.`;
    throw new AgentFailure('agent_unavailable', message);
  }
  // An agent may just echo the requested version, so the shape of its answer decides.
  return protocolVersion === 2 && answer.info ? offerOf2(answer) : offerOf1(answer);
}

function offerOf1({ agentInfo, agentCapabilities }: Fields): Offer {
  const { promptCapabilities, sessionCapabilities, mcpCapabilities, loadSession, auth } = fields(agentCapabilities);
  const session = fields(sessionCapabilities);
  return {
    protocol: 1,
    name: string(fields(agentInfo).name),
    version: string(fields(agentInfo).version),
    images: Boolean(fields(promptCapabilities).image),
    httpMcp: Boolean(fields(mcpCapabilities).http),
    resumeMethods: [...(session.resume ? ['session/resume'] : []), ...(loadSession ? ['session/load'] : [])],
    canClose: Boolean(session.close),
    canDelete: Boolean(session.delete),
    reportsAuthStatus: Boolean(fields(auth).status),
    pauseAfterCancelMs: pauseAfterCancelMs(fields(agentCapabilities)),
  };
}

function offerOf2({ info: agentInfo, capabilities }: Fields): Offer {
  const { session, auth } = fields(capabilities);
  return {
    protocol: 2,
    name: string(fields(agentInfo).name),
    version: string(fields(agentInfo).version),
    images: Boolean(fields(fields(session).prompt).image),
    httpMcp: Boolean(fields(fields(session).mcp).http),
    resumeMethods: ['session/resume'],
    canClose: true,
    canDelete: Boolean(fields(session).delete),
    reportsAuthStatus: Boolean(fields(auth).status),
  };
}

/** Rejects if the program prints its sign-in prompt before `work` has settled. */
export function unlessSigningIn<Result>(work: Promise<Result>, program: Program, stdout: Readable): Promise<Result> {
  const { label, signIn, loginPrompt } = program;
  return new Promise((resolve, reject) => {
    const watch = (chunk: Buffer) => {
      // A session update that resends an old conversation could contain the same words, so it is ignored.
      if (loginPrompt && chunk.includes(loginPrompt) && !chunk.includes('"sessionUpdate"'))
        reject(new AgentFailure('signed_out', `${label} is not signed in. ${signIn}`));
    };
    stdout.on('data', watch);
    work.finally(() => stdout.off('data', watch)).then(resolve, reject);
  });
}

/** Rejects after `ms`. A program that is not in its ACP mode waits for user input and never answers. */
export async function unlessStuck<Result>(work: Promise<Result>, label: string, ms: number): Promise<Result> {
  if (await settlesWithin(systemClock, ms, work)) return work;
  const fix = 'Check that "command" and "args" in the config start it as an ACP agent.';
  throw new AgentFailure('agent_unavailable', `${label} did not answer in ${ms / 1000} s. ${fix}`);
}
