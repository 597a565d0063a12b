import type { NewRequest } from '../protocol/events.ts';
import type { Answer, Request } from '../protocol/records.ts';
import type { Draft } from './draft.ts';

export function openRequest(draft: Draft, request: NewRequest): void {
  if (draft.find('request', request.id)) return;
  draft.put('request', { ...request, status: 'open', seq: draft.nextSeq(), createdAt: draft.now });
  draft.edit({ unread: true, updatedAt: draft.now });
}

export function withdrawRequests(draft: Draft, isGone: (request: Request) => boolean): void {
  for (const request of draft.state.requests.filter(isGone)) closeRequest(draft, request, 'withdrawn');
}

export function closeRequest(draft: Draft, request: Request, status: 'answered' | 'withdrawn', answer?: Answer): void {
  // The diff and the arguments are dropped here, because the tool call's item already stores them.
  const kept = request.kind === 'approval' ? { ...request, diffs: undefined, input: undefined } : request;
  draft.put('request', { ...kept, status, answer, closedAt: draft.now });
}
