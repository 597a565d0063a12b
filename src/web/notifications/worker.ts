import { t } from '../language/text.ts';
import { OPENINGS } from './openings.ts';

/** The worker has no catalog, so it gets its words in its address. */
const WORKER_TEXT = {
  ...OPENINGS,
  lang: document.documentElement.lang,
  title: t('Afterturn does not answer'),
  text: t('This page keeps trying, and your drafts and unsent messages are kept.'),
  advice: t('If the daemon was stopped, run `afterturn`.'),
};

export async function registerWorker(): Promise<void> {
  await navigator.serviceWorker?.register(`/service-worker.js?${new URLSearchParams(WORKER_TEXT)}`);
}
