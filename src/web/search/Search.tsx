import type { Item } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { formatList } from '../ui/format.ts';
import './search.css';
import {
  Bot,
  Brain,
  Ellipsis,
  Heading,
  Info,
  ListTodo,
  type LucideIcon,
  MessageSquare,
  Terminal,
  User,
  Wrench,
} from 'lucide-react';
import { useState } from 'react';
import { splitAtMatches, wordsOf } from '../../protocol/search-words.ts';
import { openThread } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { formatAge } from '../ui/format.ts';
import type { Option } from '../ui/Options.tsx';
import { Picker } from '../ui/Picker.tsx';
import { type ChosenHit, chosenHit } from './chosen-hit.ts';
import { useHits } from './useHits.ts';

const ICONS: Record<string, LucideIcon> = {
  text: MessageSquare,
  user: User,
  reasoning: Brain,
  tool: Wrench,
  plan: ListTodo,
  notice: Info,
  task: Terminal,
  title: Heading,
} satisfies Record<Item['kind'] | 'task' | 'title', LucideIcon>;

/** The query is remembered, so reopening the search shows the same hits. */
let lastQuery = '';

/** Search is in the first bundle. If it loaded late, early keys would go to the composer and iOS show no keyboard. */
export async function showSearch(threadId?: string): Promise<void> {
  const hit = await showDialog<ChosenHit>((close) => <Search {...{ threadId, close }} />);
  if (!hit) return;
  chosenHit.set(hit);
  openThread(hit.threadId);
}

function Search({ threadId, close }: { threadId?: string; close(hit?: ChosenHit): void }) {
  const [query, setQuery] = useState(lastQuery);
  const [thread, setThread] = useState(threadId);
  const { found, isPending, loadMore } = useHits(query.trim(), thread);
  const words = wordsOf(found.q);
  const options = found.hits.map<Option>((hit, at) => ({
    id: String(at),
    group: found.thread ? undefined : `${hit.threadTitle}${hit.machine ? ` · ${hit.machine}` : ''}`,
    icon: hit.taskId && hit.kind !== 'task' ? Bot : (ICONS[hit.kind] ?? MessageSquare),
    label: <Snippet text={hit.snippet} words={words} />,
    aside: <span className="hit-age">{formatAge(hit.at, Date.now())}</span>,
    pick: () => close({ ...hit, words }),
  }));
  // An option's id is its index, so the highlight moves from "Show more" to the first hit that it loads.
  if (found.hasMore && options.length)
    options.push({ id: String(options.length), icon: Ellipsis, label: t('Show more'), pick: loadMore });
  const nothing = found.q
    ? thread
      ? t('Nothing in this thread has all of these words.')
      : t('Nothing in all threads has all of these words.')
    : t('Search titles, messages, replies, commands and their output.');
  const skipped = found.skipped && formatList(found.skipped);
  const footer = (threadId || skipped) && (
    <>
      <span className="grow">
        {skipped
          ? t('No answer from {skipped}', { skipped })
          : thread
            ? t('Searching this thread')
            : t('Searching all threads')}
      </span>
      {threadId && (
        <Button
          className="small"
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => setThread(thread ? undefined : threadId)}
        >
          {thread ? t('Search all threads') : t('Only this thread')}
        </Button>
      )}
    </>
  );
  return (
    <Picker
      title={t('Search')}
      replacesQuery
      placeholder={thread ? t('Search this thread') : t('Search all threads')}
      query={query}
      onQuery={(typed) => {
        lastQuery = typed;
        setQuery(typed);
      }}
      options={options}
      isPending={isPending}
      empty={isPending ? t('Searching…') : (found.error ?? nothing)}
      footer={footer}
      onClose={close}
    />
  );
}

function Snippet({ text, words }: { text: string; words: string[] }) {
  return (
    <span className="hit-snippet">
      {/* biome-ignore lint/suspicious/noArrayIndexKey: the parts have only their order */}
      {splitAtMatches(text, words).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part))}
    </span>
  );
}
