import { t } from '../language/text.ts';
import { humanized } from '../ui/format.ts';

/** The levels that most agents have. Any other is named after its id. */
const NAMES: Record<string, string> = {
  none: t('None', { context: 'effort' }),
  minimal: t('Minimal'),
  low: t('Low'),
  medium: t('Medium'),
  high: t('High'),
  xhigh: t('Xhigh'),
  max: t('Max'),
};

export const effortChoice = (id: string) => ({ id, label: NAMES[id] ?? humanized(id) });
