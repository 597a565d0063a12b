import './sign-in.css';
import { type SubmitEvent, useEffect, useState } from 'react';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Logo } from '../ui/marks.tsx';
import { codeIn, signIn, token } from './token.ts';

/** Only the port for paired devices uses TLS, so HTTPS means that this browser has to be paired. */
const IS_PAIRING = location.protocol === 'https:';
const COMMAND = IS_PAIRING ? 'afterturn pair' : 'afterturn open';

export function SignIn({ problem: first }: { problem?: string }) {
  const [problem, setProblem] = useState(first);
  const [link, setLink] = useState('');
  // Reload once there is a token, also when another tab signed in.
  useEffect(() => token.subscribe(() => location.reload()), []);

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const code = codeIn(link.trim());
    setProblem(code ? await signIn(code) : 'That is not a sign-in link. A sign-in link contains #code=.');
  }

  return (
    <main className="sign-in">
      <Logo size={44} />
      <h1>Sign in to Afterturn</h1>
      <p>
        Run this on the machine where your agents work. It {IS_PAIRING ? 'shows a QR code' : 'opens a link'} that signs
        this browser in.
      </p>
      <div className="sign-in-command">
        <span className="mono">{COMMAND}</span>
        <CopyButton label="Copy command" text={COMMAND} />
      </div>
      <form onSubmit={submit}>
        <label htmlFor="link">
          Or paste a link from <code>{IS_PAIRING ? COMMAND : `${COMMAND} --print`}</code>
        </label>
        <input id="link" className="field" autoComplete="off" value={link} onChange={(e) => setLink(e.target.value)} />
        <Button type="submit">Sign in</Button>
      </form>
      <p role="alert" className="toned tone-bad">
        {problem}
      </p>
    </main>
  );
}
