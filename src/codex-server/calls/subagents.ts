// What a client may do with a subagent's thread, besides reading it.
import type { Subagent } from '../project/subagents.ts';
import { historyMethods } from './history.ts';
import { type Method, type Methods, method, onThread } from './method.ts';
import { threadMethods } from './threads.ts';

const READING = ['resume', 'read', 'unsubscribe', 'goal/get', 'attachment/list', 'backgroundTerminals/list'];

export const subagentMethods: Methods = {
  ...Object.fromEntries(READING.map((name) => [`thread/${name}`, threadMethods[`thread/${name}`] as Method])),
  ...historyMethods,
  'turn/interrupt': method(onThread, (door, { threadId }) =>
    door.call('stopTask', door.subagents.get(threadId) as Subagent),
  ),
};
