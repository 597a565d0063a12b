// The methods that a client may call on a subagent's thread, which can only be read and stopped.
import type { Subagent } from '../translate/subagents.ts';
import { historyMethods } from './history.ts';
import { type Method, type Methods, method, onThread } from './method.ts';
import { threadMethods } from './threads.ts';

const READING = ['resume', 'read', 'unsubscribe', 'goal/get', 'attachment/list', 'backgroundTerminals/list'];

export const subagentMethods: Methods = {
  ...Object.fromEntries(READING.map((name) => [`thread/${name}`, threadMethods[`thread/${name}`] as Method])),
  ...historyMethods,
  'turn/interrupt': method(onThread, (connection, { threadId }) =>
    connection.call('stopTask', connection.subagents.get(threadId) as Subagent),
  ),
};
