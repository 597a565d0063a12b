// A host whose project is on a loopback forge.
import { onTestFinished } from 'vitest';
import type { Plays } from '../../src/scripted/model.ts';
import { type Host, type HostOptions, startHost } from '../support/host.ts';
import { type Kind, openForge, redThread } from './forge.ts';

export { type Kind, pushFrom, redThread } from './forge.ts';

export const KINDS: Kind[] = ['github', 'gitlab'];

export async function startForge(kind: Kind, options: HostOptions = {}) {
  const forge = await openForge(kind, options);
  onTestFinished(forge.close);
  return forge;
}

export async function startRed(kind: Kind, plays: Plays = {}, more: HostOptions = {}, input = {}) {
  const { project, options } = await startForge(kind, more);
  const host = await startHost(plays, options);
  return { host, project, ...(await redThread(host, project, input)) };
}

export const progressOf = ({ tasks }) => tasks.findLast(({ trigger }) => trigger)?.progress ?? '';

export async function newsOf(host: Host): Promise<string[]> {
  const { notifications } = await host.client.call('listNotifications');
  return notifications
    .filter(({ kind }) => kind === 'pull_request')
    .sort((a, b) => a.id - b.id)
    .map(({ text }) => text.replace('Pull request: ', ''));
}
