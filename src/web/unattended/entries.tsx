// The ways in to the limits of automatic work. Their content loads on demand.

import { Gauge } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { useThread } from '../thread/context.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { attempt } from '../ui/Toasts.tsx';

const Counter = onDemand(async () => (await import('./Counter.tsx')).Counter);

export function CounterSlot() {
  return useThread(({ unattended }) => !!unattended) && <Counter />;
}

export function limitsAction({ id, machine }: ThreadSummary) {
  const run = () => attempt(import('./LimitsDialog.tsx').then(({ showLimits }) => showLimits(id, machine)));
  return { label: t('Limits…'), icon: Gauge, run };
}
