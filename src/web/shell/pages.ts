// The pages that a visit can begin with. Each is loaded on demand, so that none waits for another's code.
import { t } from '../language/text.ts';
import { onDemand } from '../ui/on-demand.tsx';

const loadThreads = () => import('../thread/Threads.tsx');
const loadHome = () => import('../home/Home.tsx');

export const Threads = onDemand(async () => (await loadThreads()).Threads, t('This page'));
export const Home = onDemand(async () => (await loadHome()).Home, t('This page'));
export const FirstPage = onDemand(async () => (await loadHome()).FirstPage, t('This page'));
export const SignIn = onDemand(async () => (await import('../connection/SignIn.tsx')).SignIn, t('This page'));

/** A failure is ignored, because a page is loaded again when it is opened. */
export function preloadPages(): void {
  Promise.all([loadThreads(), loadHome()]).catch(() => {});
}
