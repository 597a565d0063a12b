// A thread changes only through `transition`. It is synchronous and pure, so nothing can happen between a check and its
// write.

import type { Settings } from '../protocol/records.ts';
import { requireStartable } from './admission.ts';
import { observe } from './agent-events.ts';
import { raiseAlerts } from './alerts.ts';
import { answerRequest } from './answers.ts';
import { advanceCheck, noteCheckResult, stopCheck } from './check.ts';
import { noteCheckout } from './checkout.ts';
import { isMoot } from './consent.ts';
import { meetDeadlines } from './deadlines.ts';
import { noteDelegation, noteUserJoined } from './delegation.ts';
import { Draft, type Outcome, type World } from './draft.ts';
import { failed, holdQueue, resumeQueue } from './hold.ts';
import { applyImport } from './import.ts';
import type { ThreadInput, ThreadPatch } from './input.ts';
import { addItem } from './items.ts';
import { noteMerge } from './merge.ts';
import { move } from './move.ts';
import { releaseIfIdle, settle, warmProcess } from './process.ts';
import { notePullRequest } from './pull-request.ts';
import { acceptMessage, releaseMessages, releaseWake, sendNow } from './queue.ts';
import { editMessage, markEditing, moveMessage, restoreMessage, withdrawMessage } from './queue-edits.ts';
import { dismiss, noteRecap } from './recap.ts';
import { releaseForRoom, startIfReleased } from './release.ts';
import { withdrawRequests } from './requests.ts';
import { rewind } from './rewind.ts';
import { noteRunRequest } from './run-request.ts';
import { noteSeen } from './seen.ts';
import { dropClosedPorts, noteServing } from './serving.ts';
import { noteQuestion } from './spending.ts';
import type { ThreadState } from './state.ts';
import { forgetStopOnceObeyed, stopAgent, stopEverything, stopTurn } from './stop.ts';
import { stillResolved, switchAgent } from './switch.ts';
import { stopTask } from './tasks.ts';
import { noteTrigger, reviewUnaskedCommands, stopTrigger } from './triggers.ts';
import { dropEmptyPause, meterWork, noteAttendance, noteUnattended } from './unattended.ts';
import { cancelWake, doubtPendingWakes, holdWakes, requestWake } from './wake.ts';

/** Skips far more revisions than a power cut can lose, so that no client's cursor matches a reused revision. */
const REVISION_LEAP = 1_000_000;

/** Throws an `AfterturnError` when it refuses a user's input; what an agent reports is never refused. */
export function transition(state: ThreadState, input: ThreadInput, world: World): Outcome {
  const draft = new Draft(state, world);
  if (input.type === 'import') {
    // Imported records describe finished work, so they send no message and raise no alert.
    applyImport(draft, input.step);
    return draft;
  }
  requireStartable(draft, input);
  noteUserJoined(draft, input.type);
  noteAttendance(draft, input);
  apply(draft, input);
  if (draft.head !== state.head) {
    meterWork(draft, state, input);
    dropEmptyPause(draft);
    withdrawRequests(draft, (request) => isMoot(draft, request));
    reviewUnaskedCommands(draft);
    forgetStopOnceObeyed(draft);
    dropClosedPorts(draft);
    releaseMessages(draft);
    advanceCheck(draft);
    releaseWake(draft);
    // The wake may have been given up, which pauses the check.
    advanceCheck(draft);
    noteRecap(draft, state.head);
    // Time spent waiting for the user is not the agent's silence.
    if (input.type === 'answer' || input.type === 'rewind') draft.state = { ...draft.state, heardAt: world.now };
  }
  if (draft.head !== state.head || input.type === 'tick') raiseAlerts(draft, state, input.type);
  return draft;
}

function apply(draft: Draft, input: Exclude<ThreadInput, { type: 'import' }>): void {
  switch (input.type) {
    case 'event':
      if (input.run === draft.head.run?.id) observe(draft, input.event);
      return;
    case 'send':
      return acceptMessage(draft, input.message);
    case 'sendNow':
      return sendNow(draft, input.id, input.whenBusy);
    case 'updateMessage':
      if (input.text !== undefined) editMessage(draft, input.id, input.text);
      if (input.editing !== undefined) markEditing(draft, input.id, input.editing);
      if (input.index !== undefined) moveMessage(draft, input.id, input.index);
      return;
    case 'withdrawMessage':
      return withdrawMessage(draft, input.id);
    case 'restoreMessage':
      return restoreMessage(draft, input.id);
    case 'resumeQueue':
      return resumeQueue(draft, input.only);
    case 'stop':
      return stopTurn(draft, input.turnId);
    case 'stopEverything':
      if (input.onlyAgent) {
        stopAgent(draft);
        return holdWakes(draft);
      }
      draft.effects.push('pauseSchedules');
      return stopEverything(draft);
    case 'stopTask':
      if (input.id === draft.head.check?.id) return stopCheck(draft);
      return draft.find('task', input.id)?.trigger ? stopTrigger(draft, input.id) : stopTask(draft, input.id);
    case 'answer':
      return answerRequest(draft, input.id, input.answer);
    case 'update':
      return update(draft, input.patch);
    case 'switchAgent':
      return switchAgent(draft, input.to);
    case 'rewind':
      return rewind(draft, input.rewind);
    case 'moved':
      return move(draft, input);
    case 'branchChanged':
    case 'turnChanged':
    case 'setupEnded':
    case 'worktreeChanged':
      return noteCheckout(draft, input);
    case 'pullRequest':
    case 'keepGreen':
    case 'pullRequestNeedsUser':
      return notePullRequest(draft, input);
    case 'branchStatus':
    case 'merge':
      return noteMerge(draft, input);
    case 'delegated':
    case 'childStarted':
    case 'childChanged':
    case 'childHeard':
      return noteDelegation(draft, input);
    case 'wake':
      return requestWake(draft, input.wake);
    case 'cancelWake':
      return cancelWake(draft, input.id);
    case 'sendWakes':
      return draft.edit({ wakesHeld: undefined });
    case 'addTrigger':
    case 'triggerProgress':
    case 'triggerEnded':
      return noteTrigger(draft, input);
    case 'portsFound':
    case 'markTask':
    case 'devServerChanged':
      return noteServing(draft, input);
    case 'askToRun':
    case 'allowedRunFailed':
      return noteRunRequest(draft, input);
    case 'setLimits':
    case 'goOn':
    case 'childSpent':
    case 'childPaused':
      return noteUnattended(draft, input);
    case 'checkEnded':
      return noteCheckResult(draft, input);
    case 'terminalChecked':
      if (input.notice)
        addItem(draft, { ...input.notice, kind: 'notice', status: 'completed', level: 'warning' }, { atOnce: true });
      return draft.edit({ terminalCheck: input.check });
    case 'questionAnswered':
      return noteQuestion(draft, input.agent, input.usage);
    case 'warm':
      return warmProcess(draft, input.fresh);
    case 'opened':
      return startIfReleased(draft);
    case 'release':
      return input.forRoom ? releaseForRoom(draft) : releaseIfIdle(draft);
    case 'tick':
      return meetDeadlines(draft);
    case 'runnerLost':
      if (input.unsure) draft.edit({ rev: draft.head.rev + REVISION_LEAP, resetRev: draft.head.rev + REVISION_LEAP });
      if (input.unsure) doubtPendingWakes(draft);
      settle(draft, input.failure);
      // The queue is held even if the process was closing, because a power cut may have lost the record that a message
      // already ran.
      return holdQueue(draft, failed(input.failure.message));
  }
}

function update(draft: Draft, patch: ThreadPatch): void {
  const {
    title = draft.head.title,
    pinned = draft.head.pinned,
    archived = draft.head.archived,
    unread = draft.head.unread,
  } = patch;
  draft.edit({ title, pinned, archived, unread, titled: draft.head.titled || patch.title !== undefined });
  noteSeen(draft, patch);
  if (patch.dismissed !== undefined) dismiss(draft, patch.dismissed);
  if (patch.archived) stopEverything(draft);
  if (patch.settings) configure(draft, patch.settings);
}

function configure(draft: Draft, settings: Settings): void {
  draft.edit({ settings, resolved: stillResolved(draft.head, settings) });
  draft.command({ type: 'configure', settings });
}
