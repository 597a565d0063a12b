import './questions.css';
import { RotateCw, X } from 'lucide-react';
import { useEffect } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { t } from '../language/text.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { CopyButton, IconButton } from '../ui/Button.tsx';
import { Problem } from '../ui/marks.tsx';
import { type Asked, setAsked, sideQuestions } from './asked.ts';
import { cancellable } from './cancellable.ts';

async function send(threadId: string, asked: Asked): Promise<void> {
  if (asked.run || sideQuestions.getState()[threadId] !== asked) return;
  const { text } = asked;
  const run = new AbortController();
  setAsked(threadId, { text, run });
  const outcome = await cancellable(threadId, run.signal, (id) =>
    client.call('askQuestion', { threadId, id, text }, undefined, QUIETLY),
  ).catch((error) => ({ problem: messageOf(error) }));
  if (!run.signal.aborted) setAsked(threadId, { text, run, ...outcome });
}

export function SideQuestion({ threadId, asked }: { threadId: string; asked: Asked }) {
  const { text, answer, problem } = asked;
  const isOpen = answer === undefined && problem === undefined;
  useEffect(() => void send(threadId, asked), [threadId, asked]);
  return (
    <section className="side-text side-question" aria-label={t('Side question')}>
      <header>
        <b className="grow truncate" title={text}>
          {text}
        </b>
        {answer && <CopyButton label={t('Copy the answer')} text={answer} />}
        {problem && (
          <IconButton
            className="small"
            icon={RotateCw}
            label={t('Ask again')}
            onClick={() => setAsked(threadId, { text })}
          />
        )}
        <IconButton
          className="small"
          icon={X}
          label={isOpen ? t('Cancel the question') : t('Dismiss the answer')}
          onClick={() => setAsked(threadId)}
        />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="side-answer" role="status" tabIndex={0}>
        {isOpen && <p className="muted">{t('Answering. This stays out of the conversation.')}</p>}
        {answer && <Markdown text={answer} />}
      </div>
      <Problem text={problem} />
    </section>
  );
}
