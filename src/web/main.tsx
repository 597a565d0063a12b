import './ui/index.css';
import { createRoot } from 'react-dom/client';
import { signInFromAddress, token } from './connection/token.ts';
import { watchForUpgrades } from './connection/upgrade.ts';
import { t } from './language/text.ts';
import { App } from './shell/App.tsx';
import { followTheme, followVisualViewport } from './shell/appearance.ts';
import { SignIn } from './shell/pages.ts';
import { keepThread } from './thread/recent.ts';
import { Boundary } from './ui/Boundary.tsx';
import { guardAgainstDoubleClicks } from './ui/double-click.ts';
import { followHistory } from './ui/layers.ts';

async function start() {
  guardAgainstDoubleClicks();
  followHistory();
  followTheme();
  followVisualViewport();
  watchForUpgrades();
  const problem = await signInFromAddress();
  const thread = await globalThis.firstThread;
  if (thread) keepThread(thread.id, { ...thread, transcripts: {} }, {});
  createRoot(document.getElementById('root') as HTMLElement).render(
    <Boundary what={t('The page')}>{token.getState() ? <App /> : <SignIn problem={problem} />}</Boundary>,
  );
  // Opening a sign-in link in a tab that already shows this page changes only the fragment, so reload to read it.
  addEventListener('hashchange', () => location.hash.includes('code=') && location.reload());
}

void start();
