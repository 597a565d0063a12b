import './sign-in.css';
import { useEffect, useState } from 'react';
import { t, tx } from '../language/text.ts';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Logo } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';
import { codeIn, signIn, token } from './token.ts';

/** Only the port for paired devices uses TLS, so HTTPS means that this browser has to be paired. */
const IS_PAIRING = location.protocol === 'https:';
const COMMAND = IS_PAIRING ? 'afterturn pair' : 'afterturn open'; // not translated: commands

export function SignIn({ problem: first }: { problem?: string }) {
  const [problem, setProblem] = useState(first);
  const [link, setLink] = useState('');
  // Reload once there is a token, also when another tab signed in.
  useEffect(() => token.subscribe(() => location.reload()), []);

  async function submit() {
    const code = codeIn(link.trim());
    setProblem(code ? await signIn(code) : t('That is not a sign-in link. A sign-in link contains #code=.'));
  }

  return (
    <main className="sign-in">
      <Logo size={44} />
      <h1>{t('Sign in to Afterturn')}</h1>
      <p>
        {IS_PAIRING
          ? t('Run this on the machine where your agents work. It shows a QR code that signs this browser in.')
          : t('Run this on the machine where your agents work. It opens a link that signs this browser in.')}
      </p>
      <div className="sign-in-command">
        <span className="mono">{COMMAND}</span>
        <CopyButton label={t('Copy command')} text={COMMAND} />
      </div>
      <form onSubmit={submitted(submit)}>
        <label htmlFor="link">
          {tx('Or paste a link from <code>{command}</code>', { command: IS_PAIRING ? COMMAND : `${COMMAND} --print` })}
        </label>
        <input id="link" className="field" autoComplete="off" value={link} onChange={(e) => setLink(e.target.value)} />
        <Button type="submit">{t('Sign in')}</Button>
      </form>
      <p role="alert" className="toned tone-bad">
        {problem}
      </p>
    </main>
  );
}
