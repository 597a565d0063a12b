import './items.css';
import { Circle, CircleAlert, CircleCheck, CircleDot, Info, ListTodo, Navigation, TriangleAlert } from 'lucide-react';
import { memo, useState } from 'react';
import { LIMITS } from '../../protocol/limits.ts';
import { splitPastes } from '../../protocol/pastes.ts';
import type { ItemOf } from '../../protocol/records.ts';
import { Clipped, ShowMore } from '../code/Clipped.tsx';
import { MessageActions, SentPastes } from '../composer/MessageParts.tsx';
import { t } from '../language/text.ts';
import { Blocks, Markdown, PlainText } from '../markdown/Markdown.tsx';
import { useChosenHit } from '../search/chosen-hit.ts';
import { useOpenThread } from '../thread/context.ts';
import { PAGE } from '../thread/first-page.ts';
import { Button } from '../ui/Button.tsx';
import { Sentence } from '../ui/marks.tsx';
import { Attachments } from './Attachments.tsx';
import type { Owner, Row, ShownMessage } from './rows.ts';
import { StepView, WorkLine } from './Step.tsx';
import { TurnEnd, Wake, Working } from './turn.tsx';

const MAX_ITEMS_PER_LOAD = 1000;

type Content<Each = Row> = Each extends unknown ? Omit<Each, 'key' | 'inContinuation'> : never;

export const RowView = memo(function RowView(row: Content & { id: string; toggle(key: string): void }) {
  switch (row.kind) {
    case 'wake':
      return <Wake turn={row.turn} />;
    case 'earlier':
      return <Earlier owner={row.owner} loaded={row.loaded} />;
    case 'gap':
      return <Gap after={row.after} before={row.before} />;
    case 'unread':
      return <h2 className="unread-marker">{t('Unread from here')}</h2>;
    case 'user':
      return <UserMessage message={row.message} note={row.note} />;
    case 'text':
      return <Blocks blocks={row.blocks} definitions={row.definitions} growing={row.growing} />;
    case 'work':
      return <WorkLine steps={row.steps} open={row.open} live={row.live} onToggle={() => row.toggle(row.id)} />;
    case 'step':
      return <StepView step={row.step} open={row.open} onToggle={() => row.toggle(row.id)} />;
    case 'plan':
      return <Plan plan={row.item} />;
    case 'notice':
      return <Notice notice={row.item} />;
    case 'end':
      return <TurnEnd turn={row.turn} />;
    case 'working':
      return <Working since={row.since} />;
  }
});

/** Loads earlier items. Each click doubles the number that is loaded, up to the maximum page size. */
function Earlier({ owner, loaded }: { owner: Owner; loaded: number }) {
  const { follower } = useOpenThread();
  const count = Math.min(Math.max(loaded, PAGE.items), MAX_ITEMS_PER_LOAD);
  return (
    <Button className="small" onClick={() => follower.loadEarlierItems(owner, count)}>
      {t('Load earlier steps')}
    </Button>
  );
}

function Gap({ after, before }: { after: number; before: number }) {
  const { follower } = useOpenThread();
  return (
    <>
      <Button className="small" data-unfolds onClick={() => follower.loadTurns({ after })}>
        {t('Load later turns')}
      </Button>
      <p>{t('Turns in between are not loaded')}</p>
      <Button className="small" data-unfolds onClick={() => follower.loadTurns({ before })}>
        {t('Load earlier turns')}
      </Button>
    </>
  );
}

function UserMessage({ message, note }: { message: ShownMessage; note?: 'sending' | 'steered' }) {
  // The words that were searched for may be in a paste.
  const isHit = useChosenHit()?.itemId === message.id;
  const { typed, pastes } = splitPastes(message.text, isHit ? 0 : LIMITS.attachmentsPerMessage);
  return (
    <>
      <h2 className="sr-only">{t('You')}</h2>
      <Attachments attachments={message.attachments} />
      {typed && <SentPastes pastes={pastes} />}
      {message.text && (
        <div className="message-line">
          <MessageActions text={message.text} />
          {typed ? (
            <div className={`bubble ${note ?? ''}`}>
              <PlainText text={typed} />
            </div>
          ) : (
            <SentPastes pastes={pastes} />
          )}
        </div>
      )}
      {note === 'steered' && (
        <small>
          <Navigation /> {t('Steered')}
        </small>
      )}
    </>
  );
}

const INITIAL_ENTRIES = 100;
const ENTRY_LABELS = { pending: t('pending'), active: t('active'), done: t('done') };
const ENTRY_ICONS = { pending: Circle, active: CircleDot, done: CircleCheck };

function Plan({ plan: { text, entries = [] } }: { plan: ItemOf<'plan'> }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? entries : entries.slice(0, INITIAL_ENTRIES);
  const done = entries.filter(({ status }) => status === 'done').length;
  return (
    <div className="plan">
      <header>
        <ListTodo />
        <strong className="grow">{t('Plan')}</strong>
        {entries.length > 0 && (
          <span className="figure">{t('{done} of {count} done', { done, count: entries.length })}</span>
        )}
      </header>
      {text && <Markdown text={text} />}
      {entries.length > 0 && (
        <ol className="bare-list">
          {shown.map(({ text: entry, status }, index) => {
            const Icon = ENTRY_ICONS[status];
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: entries have no ids, and two can read the same
              <li key={index} className={status}>
                <Icon role="img" aria-label={ENTRY_LABELS[status]} aria-hidden={false} />
                <span>
                  <Clipped text={entry} />
                </span>
              </li>
            );
          })}
        </ol>
      )}
      {shown.length < entries.length && (
        <ShowMore
          what={t('{count, plural, one {# more step} other {# more steps}}', { count: entries.length - shown.length })}
          onClick={() => setShowsAll(true)}
        />
      )}
    </div>
  );
}

const NOTICES = {
  info: { icon: Info, className: 'notice' },
  warning: { icon: TriangleAlert, className: 'callout tone-waiting' },
  error: { icon: CircleAlert, className: 'callout tone-bad' },
};
const MAX_SENTENCE_CHARS = 4000;

function Notice({ notice: { level, text } }: { notice: ItemOf<'notice'> }) {
  const { icon: Icon, className } = NOTICES[level];
  if (text.length > MAX_SENTENCE_CHARS) return <PlainText text={text} />;
  return (
    <div className={className}>
      <Icon />
      <p>
        <Sentence text={text} />
      </p>
    </div>
  );
}
