import { ExternalLink } from 'lucide-react';
import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { McpServer, McpSignIn } from '../../protocol/thread-tools.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Problem, Status, type Tone } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';

const STATES: Record<McpServer['state'], { word: string; tone: Tone }> = {
  connected: { word: t('Connected'), tone: 'good' },
  starting: { word: t('Starting…'), tone: 'idle' },
  failed: { word: t('Failed'), tone: 'bad' },
  needs_sign_in: { word: t('Needs sign-in'), tone: 'waiting' },
  disconnected: { word: t('Disconnected'), tone: 'waiting' },
  disabled: { word: t('Turned off'), tone: 'idle' },
};

interface Props {
  threadId: string;
  server: McpServer;
  signIn?: McpSignIn;
  onSignIn(signIn: McpSignIn): void;
  reload(): void;
}

export function ServerRow({ threadId, server: { name, state, error, toolCount, source }, signIn, ...on }: Props) {
  const [isBusy, setIsBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const target = { threadId, server: name };

  function act(call: () => Promise<unknown>): void {
    setIsBusy(true);
    setProblem(undefined);
    withTrust({ threadId }, call)
      .then(on.reload, (thrown: unknown) => setProblem(messageOf(thrown)))
      .finally(() => setIsBusy(false));
  }
  const startSignIn = () => act(() => client.call('startMcpSignIn', target).then(on.onSignIn));
  const finish = (fields: FormData) =>
    act(() => client.call('finishMcpSignIn', { ...target, redirectUrl: String(fields.get('address')) }));

  const tools = toolCount !== undefined && t('{toolCount, plural, one {# tool} other {# tools}}', { toolCount });
  const needsSignIn = state === 'needs_sign_in';
  return (
    <li aria-label={name} aria-busy={isBusy}>
      <div className="tool-line">
        <span className="grow">
          <strong>{name}</strong> <small className="muted">{[tools, source].filter(Boolean).join(' · ')}</small>
        </span>
        <Status {...STATES[state]} />
        {state !== 'disabled' && (
          <Button
            className="small"
            look={state === 'connected' || state === 'starting' || (needsSignIn && signIn?.url) ? 'quiet' : 'plain'}
            disabled={isBusy}
            onClick={needsSignIn ? startSignIn : () => act(() => client.call('reconnectMcpServer', target))}
          >
            {needsSignIn ? (signIn?.url ? t('Start again') : t('Sign in')) : t('Reconnect')}
          </Button>
        )}
      </div>
      {error && !needsSignIn && <p className="mono soft tool-error">{error}</p>}
      {signIn?.url && needsSignIn && (
        <form className="tool-sign-in" onSubmit={submitted(finish)}>
          <a className="button primary small" href={signIn.url} target="_blank" rel="noopener noreferrer">
            <ExternalLink />
            {t('Sign in at {host}', { host: new URL(signIn.url).host })}
          </a>
          <label className="labelled">
            {signIn.needsRedirectUrl
              ? t('The browser then ends on an error page. Paste its address here.')
              : t('If the browser ends on a page that it cannot load, paste its address here.')}
            <input className="field" name="address" required autoComplete="off" autoCapitalize="off" />
          </label>
          <Button className="small" type="submit" disabled={isBusy}>
            {t('Finish signing in')}
          </Button>
        </form>
      )}
      <Problem text={problem} />
    </li>
  );
}
