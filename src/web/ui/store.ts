import { useSyncExternalStore } from 'react';
import { Observable } from '../../client/observable.ts';

export interface Source<Value> {
  getState(): Value;
  subscribe(listener: () => void): () => void;
}

/** An `Observable` that any code can set. It holds state that outlives the components that show it. */
export class Store<Value> extends Observable<Value> {
  override set(value: Value): void {
    super.set(value);
  }
}

/** Subscribes a component to `source`. `select` must return a primitive or an existing object, never a new one. */
export function useStore<Value, Part = Value>(source: Source<Value>, select?: (value: Value) => Part): Part {
  return useSyncExternalStore(source.subscribe, () =>
    select ? select(source.getState()) : (source.getState() as unknown as Part),
  );
}

export function toggled<Member>(set: ReadonlySet<Member>, member: Member): Set<Member> {
  const next = new Set(set);
  if (!next.delete(member)) next.add(member);
  return next;
}
