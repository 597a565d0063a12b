import type { ComponentType } from 'react';
import { NotShown } from './Boundary.tsx';
import { useModule } from './hooks.ts';

/** Makes a component that is loaded when it is first rendered. If loading fails, `what` names it in an error. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>, what?: string) {
  // biome-ignore lint/correctness/noComponentHookFactories: callers make each component once, at module level
  return function OnDemand(props: Props) {
    const { value: Loaded, error } = useModule(load);
    return Loaded ? <Loaded {...props} /> : what && <NotShown what={what} error={error} />;
  };
}
