import { NotShown } from '../ui/Boundary.tsx';
import { useModule } from '../ui/hooks.ts';

const load = () => import('./Usage.tsx');

export function UsagePage() {
  const { value, error } = useModule(load);
  return value ? <value.Usage /> : <NotShown what="Usage" error={error} />;
}
