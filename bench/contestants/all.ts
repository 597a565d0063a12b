import assert from 'node:assert/strict';
import type { Plays } from '../../src/scripted/model.ts';
import { say } from '../../src/scripted/steps.ts';
import type { Host } from '../../test/support/host.ts';
import type { WebApp } from '../browser.ts';
import { afterturn } from './afterturn.ts';
import type { Contestant, Entrant } from './contestant.ts';
import { opencode } from './opencode.ts';
import { sdk } from './sdk.ts';

export const HOSTS: Record<'afterturn' | 'opencode', Entrant<Contestant & WebApp & { host: Host }>> = {
  afterturn,
  opencode,
};
export const ALL: Record<keyof typeof HOSTS | 'sdk', Entrant> = { ...HOSTS, sdk };

/** A started contestant with one short turn behind it, so that no row pays for what is loaded on first use. */
export async function underWay<Made extends Contestant>(entrant: Entrant<Made>, plays: Plays) {
  const contestant = await entrant({ ...plays, hello: [say('Hello.')] });
  await contestant.start();
  const conversation = await contestant.open();
  assert.equal(await conversation.ask('##hello'), 'Hello.');
  return { contestant, conversation, pids: await contestant.pids() };
}
