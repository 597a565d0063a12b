import { describeApproval } from '../protocol/delegation-text.ts';
import type { AgentEvent } from '../protocol/events.ts';
import { noteAccount, noteLimits } from './account.ts';
import { withId } from './by-id.ts';
import type { Draft } from './draft.ts';
import { noteGoal } from './goal.ts';
import { noteFork } from './hand-over.ts';
import { takeBack } from './hold.ts';
import { addItem, dropItem, namesIn, noteSkipped, updateItem } from './items.ts';
import { settle } from './process.ts';
import { noteKeep } from './release.ts';
import { openRequest, withdrawRequests } from './requests.ts';
import { enterSession, loseSession } from './session.ts';
import { noteCall, noteSpending } from './spending.ts';
import type { Head, ThreadState } from './state.ts';
import { endTask, noteProgress, startTask } from './tasks.ts';
import { deliver, disownTurn, endTurn, explainTurn, startTurn } from './turns.ts';
import { retryWake } from './wake.ts';

const NOT_TAKEN = 'The agent did not take it up.';

const ABOUT_THE_SESSION: readonly AgentEvent['type'][] = [
  'session',
  'session.lost',
  'settings.changed',
  'settings.resolved',
  'context',
  'limits',
  'account',
  'goal',
];

/** Records what the agent did. The queue and holds apply only to input, so they never delay this. */
export function observe(draft: Draft, event: AgentEvent): void {
  // This comes from the runner, so it is no sign of life from the agent.
  if (event.type === 'keep') return noteKeep(draft, event.keep);
  // A released process must not change the session's details, because the thread may have switched agent since.
  if (draft.head.run?.closing === 'release' && ABOUT_THE_SESSION.includes(event.type)) return;
  // Output from a background task does not count as activity, or it would hide that the model has gone silent.
  if (!isTaskOutput(draft.state, event)) {
    draft.state = { ...draft.state, heardAt: draft.now };
    if (draft.head.activity && endsActivity(draft.state, event)) draft.edit({ activity: undefined });
  } else if (draft.head.doneAt !== undefined && !isServerOutput(draft.state, event))
    draft.state = { ...draft.state, taskHeardAt: draft.now };
  record(draft, event);
}

function isServerOutput({ tasks }: ThreadState, event: AgentEvent): boolean {
  return event.type === 'task.appended' && !!withId(tasks, event.id)?.isDevServer;
}

function isTaskOutput({ items }: ThreadState, event: AgentEvent): boolean {
  if (event.type === 'item.added') return event.item.taskId !== undefined;
  if (event.type === 'item.appended' || event.type === 'item.updated') return !!withId(items, event.id)?.taskId;
  return event.type === 'task.appended' || event.type === 'task.progress' || event.type === 'used';
}

function endsActivity({ head, turn, items }: ThreadState, event: AgentEvent): boolean {
  if (event.type === 'item.added') return true;
  if (event.type === 'item.appended' || event.type === 'item.updated') return !!withId(items, event.id);
  if (event.type === 'message.returned') return !turn;
  return head.activity?.kind === 'silent' && (event.type === 'turn.started' || event.type === 'request.opened');
}

function record(draft: Draft, event: Exclude<AgentEvent, { type: 'keep' }>): void {
  switch (event.type) {
    case 'item.appended':
      return draft.appendToItem(event.id, event.text);
    case 'task.appended':
      return draft.appendToTask(event.id, event.text);
    case 'session':
      return enterSession(draft, event.sessionId);
    case 'session.lost':
      return loseSession(draft);
    case 'forked':
      return noteFork(draft);
    case 'marked':
      return draft.edit({ run: draft.head.run && { ...draft.head.run, mark: event.mark } });
    case 'catalog':
      return;
    case 'settings.changed':
      return editIfNew(draft, 'settings', { ...draft.head.settings, ...event.settings });
    case 'settings.resolved':
      return editIfNew(draft, 'resolved', { ...draft.head.resolved, ...event.settings });
    case 'context':
      return editIfNew(draft, 'context', event.context);
    case 'limits':
      return noteLimits(draft, event.limits, event.extraUsage);
    case 'account':
      return noteAccount(draft, event.account);
    case 'goal':
      return noteGoal(draft, event.goal);
    case 'used':
      return noteCall(draft, event.call, event.usage);
    case 'activity':
      return editIfNew(draft, 'activity', event.activity);
    case 'due':
      return editIfNew(draft, 'dueAt', event.due && !draft.head.run?.closing ? draft.now : undefined);
    case 'turn.started':
      return startTurn(draft, event.id, event.messageIds, event.cause);
    case 'turn.cause':
      return explainTurn(draft, event.id, event.cause);
    case 'turn.disowned':
      return disownTurn(draft, event.id, event.messageId);
    case 'turn.ended':
      noteSpending(draft, event);
      return endTurn(draft, event.id, event);
    case 'message.delivered':
      return deliver(draft, event.id);
    case 'message.returned':
      if (event.id === draft.head.wake?.id) return retryWake(draft, event.reason ?? NOT_TAKEN);
      return takeBack(draft, event.id, event.reason ?? NOT_TAKEN, event.needsHandOver);
    case 'item.added':
      return addItem(draft, event.item, { atOnce: event.atOnce });
    case 'item.updated':
      return updateItem(draft, event.id, event.patch);
    case 'item.dropped':
      return dropItem(draft, event.id);
    case 'task.started':
      return startTask(draft, event.task);
    case 'task.progress':
      return noteProgress(draft, event.id, event.progress);
    case 'task.ended':
      return endTask(draft, event.id, event);
    case 'request.opened': {
      const call = event.request.itemId ? draft.find('item', event.request.itemId) : undefined;
      return openRequest(draft, describeApproval(namesIn(draft), event.request, call));
    }
    case 'request.withdrawn':
      return withdrawRequests(draft, (request) => request.id === event.id);
    case 'skipped':
      return noteSkipped(draft);
    case 'exited':
      return settle(draft, event.failure);
  }
}

/** Agents often report the same value again, and each edit costs a commit. */
function editIfNew<Key extends keyof Head>(draft: Draft, key: Key, value: Head[Key]): void {
  if (JSON.stringify(draft.head[key]) !== JSON.stringify(value)) draft.edit({ [key]: value });
}
