import './quote-selection.css';
import { TextQuote } from 'lucide-react';
import { type RefObject, useEffect, useState } from 'react';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { isTouchScreen } from '../ui/hooks.ts';
import { continueDraft } from './drafts.ts';
import { quoteReply } from './quote.ts';

const BUTTON = { width: 150, height: 56 };
/** A touch screen has its own menu above a selection, and handles below it. */
const GAP_PX = { mouse: 6, touch: 28 };

interface Selected {
  text: string;
  left: number;
  top: number;
}

/** Returns the selection if it includes part of a reply in `list`, with a place in the list's box for the button. */
function selectedIn(list: HTMLElement): Selected | undefined {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const replies = [...list.querySelectorAll('.row-text')];
  if (!list.contains(range.startContainer) || !replies.some((row) => range.intersectsNode(row))) return undefined;
  const text = selection.toString();
  const [box, selected] = [list.getBoundingClientRect(), range.getBoundingClientRect()];
  if (!text.trim() || selected.bottom < box.top || selected.top > box.bottom) return undefined;
  const below = selected.bottom - box.top + GAP_PX[isTouchScreen() ? 'touch' : 'mouse'];
  return {
    text,
    left: Math.max(8, Math.min(selected.left - box.left, box.width - BUTTON.width)),
    top: Math.min(below, box.height - BUTTON.height),
  };
}

/** Offers to quote what is selected in a list of rows. */
export function QuoteSelection({ list }: { list: RefObject<HTMLElement | null> }) {
  const { threadId, shown } = useOpenThread();
  const [selected, setSelected] = useState<Selected>();
  useEffect(() => {
    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true };
    let isDragging = false;
    const update = () => setSelected(list.current && !isDragging ? selectedIn(list.current) : undefined);
    // While the mouse selects, the button would get under it.
    const drag = ({ type, pointerType }: PointerEvent) => {
      isDragging = type === 'pointerdown' && pointerType === 'mouse';
      if (!isDragging && pointerType === 'mouse') update();
    };
    document.addEventListener('selectionchange', update, options);
    document.addEventListener('pointerup', drag, options);
    document.addEventListener('pointercancel', drag, options);
    list.current?.addEventListener('pointerdown', drag, options);
    list.current?.addEventListener('scroll', update, options);
    update();
    return () => listeners.abort();
  }, [list]);

  function quote(text?: string): void {
    if (!text) return;
    getSelection()?.removeAllRanges();
    quoteReply(threadId, text);
    continueDraft(threadId);
  }

  /** A keyboard alone cannot select text in a page, so without a selection the whole reply is quoted. */
  function quoteLast(): void {
    const items = shown.getState().thread?.turns.flatMap((turn) => turn.items) ?? [];
    const reply = items.findLast((item) => item.kind === 'text' && item.text.trim());
    quote(reply?.kind === 'text' ? reply.text : undefined);
  }

  const isMain = !list.current?.closest('.side-pane');
  useCommands([
    (isMain || selected) && {
      label: selected ? t('Quote the selection') : t('Quote the last reply'),
      icon: TextQuote,
      keys: KEYS.quote,
      run: () => (selected ? quote(selected.text) : getSelection()?.isCollapsed !== false && quoteLast()),
    },
  ]);
  if (!selected) return null;
  return (
    <Button
      className="quote-selection"
      icon={TextQuote}
      keys={KEYS.quote}
      style={{ left: selected.left, top: selected.top }}
      // A press would clear the selection, and so remove this button before the click.
      onPointerDown={(event) => event.preventDefault()}
      onMouseDown={(event) => event.preventDefault()}
      onTouchEnd={(event) => {
        event.preventDefault();
        quote(selected.text);
      }}
      onClick={() => quote(selected.text)}
    >
      {t('Quote')}
    </Button>
  );
}
