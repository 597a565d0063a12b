// Has the thread's agent draft a form's text. The form stays usable meanwhile, and typed text is replaced only on request.
import './questions.css';
import { Sparkles } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Problem } from '../ui/marks.tsx';
import { cancellable } from './cancellable.ts';

type Drafted = Output<'draftText'>;

interface Props {
  threadId: string;
  wanted: Omit<Input<'draftText'>, 'id'>;
  disabled?: boolean;
  /** The form has text of the user's. */
  isTyped: boolean;
  fill(drafted: Drafted): void;
}

export const wholeText = ({ title, body }: Drafted) => `${title}\n\n${body}`.trim();

export function DraftButton(props: Props) {
  const { threadId, wanted, disabled } = props;
  const [running, setRunning] = useState<AbortController>();
  const [offered, setOffered] = useState<Drafted>();
  const [problem, setProblem] = useState<string>();
  // The user may type while the agent drafts, so the result is checked against the form as it is then.
  const form = useRef(props);
  form.current = props;
  useEffect(() => () => running?.abort(), [running]);

  async function draft() {
    const run = new AbortController();
    setRunning(run);
    setProblem(undefined);
    try {
      const drafted = await cancellable(threadId, run.signal, (id) =>
        client.call('draftText', { threadId, id, ...wanted }, undefined, QUIETLY),
      );
      if (run.signal.aborted || !drafted) return;
      setOffered(form.current.isTyped ? drafted : undefined);
      if (!form.current.isTyped) form.current.fill(drafted);
    } catch (error) {
      if (!run.signal.aborted) setProblem(t('No draft was made. {reason}', { reason: messageOf(error) }));
    } finally {
      if (!run.signal.aborted) setRunning(undefined);
    }
  }

  function take(drafted: Drafted) {
    props.fill(drafted);
    setOffered(undefined);
  }

  return (
    <div className="drafting">
      <div className="drafting-bar">
        <Button
          className="small"
          icon={Sparkles}
          title={t("The thread's agent writes it, which counts in your usage")}
          disabled={disabled || !!running}
          onClick={draft}
        >
          {running ? t('Drafting…') : t('Draft with the agent')}
        </Button>
        {running && (
          <Button look="quiet" className="small" onClick={() => setRunning(undefined)}>
            {t('Stop drafting')}
          </Button>
        )}
      </div>
      <Problem text={problem} />
      {offered && (
        <section className="side-text" aria-label={t("The agent's draft")}>
          <p className="drafted">{wholeText(offered)}</p>
          <div className="drafting-bar">
            <Button className="small" onClick={() => take(offered)}>
              {t('Replace my text')}
            </Button>
            <Button look="quiet" className="small" onClick={() => setOffered(undefined)}>
              {t('Keep mine')}
            </Button>
          </div>
        </section>
      )}
    </div>
  );
}
