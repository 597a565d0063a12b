import './ui/index.css';
import { createRoot } from 'react-dom/client';
import { SignIn } from './session/SignIn.tsx';
import { signInFromAddress, token } from './session/token.ts';
import { watchForUpgrades } from './session/upgrade.ts';
import { App } from './shell/App.tsx';
import { followTheme, followVisualViewport } from './shell/appearance.ts';
import { Boundary } from './ui/Boundary.tsx';
import { followHistory } from './ui/layers.ts';
import { guardPresses } from './ui/presses.ts';

async function start() {
  guardPresses();
  followHistory();
  followTheme();
  followVisualViewport();
  watchForUpgrades();
  const problem = await signInFromAddress();
  createRoot(document.getElementById('root') as HTMLElement).render(
    <Boundary what="The page">{token.getState() ? <App /> : <SignIn problem={problem} />}</Boundary>,
  );
  // A link opened in a tab that is already on this page changes only the fragment.
  addEventListener('hashchange', () => location.hash.includes('code=') && location.reload());
}

void start();
