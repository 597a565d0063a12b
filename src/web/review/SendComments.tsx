import { MessageSquare } from 'lucide-react';
import { commentTexts, reviewMessage } from '../../client/review.ts';
import { t } from '../language/text.ts';
import { submit } from '../outbox/outbox.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { useStore } from '../ui/store.ts';
import { submitted } from '../ui/submitted.ts';
import { toast } from '../ui/Toasts.tsx';
import { type Comment, commentsOf, setComment } from './comments.ts';

export function SendComments({ hidesThread, outdated }: { hidesThread: boolean; outdated: Comment[] }) {
  const { threadId, pane } = useOpenThread();
  const comments = useStore(commentsOf(threadId)).filter(({ text }) => text.trim());
  if (!comments.length) return null;

  async function send() {
    const key = `review.${threadId}`;
    const marked = comments.map((comment) => ({ ...comment, outdated: outdated.includes(comment) }));
    const text = await showDialog<string>((close) => <Message draftKey={key} comments={marked} close={close} />);
    if (text === undefined) return;
    if (text) submit({ threadId, text });
    else {
      const run = () => {
        for (const comment of comments) setComment(threadId, comment, comment.text);
      };
      toast(t('Discarded {count, plural, one {# comment} other {# comments}}.', { count: comments.length }), {
        label: t('Undo'),
        run,
      });
    }
    clearFormDraft(key);
    for (const comment of comments) setComment(threadId, comment);
    if (text && hidesThread) pane.set(undefined);
  }

  return (
    <Button look="primary" icon={MessageSquare} onClick={send}>
      {t('Send {count, plural, one {# comment} other {# comments}}', { count: comments.length })}
    </Button>
  );
}

interface MessageProps {
  draftKey: string;
  comments: Comment[];
  /** It is called with the message to send, or with an empty string to discard the comments. */
  close(text?: string): void;
}

function Message({ draftKey, comments, close }: MessageProps) {
  const [edited, setEdited] = useFormDraft<{ text: string; covers: string[] } | null>(draftKey, null);
  const covers = comments.map(({ path, line, text }) => `${path}:${line} ${text}`);
  // If the user edited the message earlier without sending it, keep that text and append the newer comments.
  const later = comments.filter((_, at) => !edited?.covers.includes(covers[at] as string));
  const text = edited ? [edited.text, ...commentTexts(later)].join('\n\n') : reviewMessage(comments);
  return (
    <Dialog title={t('Send comments')} className="wide-dialog" onClose={close}>
      <form onSubmit={submitted(() => close(text))}>
        <textarea
          className="field"
          aria-label={t('Review message')}
          rows={14}
          required
          value={text}
          onChange={({ target }) => setEdited({ text: target.value, covers })}
        />
        <div className="actions">
          <Button look="quiet" onClick={() => close('')}>
            {t('Discard all')}
          </Button>
          <Button look="primary" type="submit" data-autofocus>
            {t('Send to the agent')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
