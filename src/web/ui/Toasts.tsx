import { X } from 'lucide-react';
import { createPortal } from 'react-dom';
import { messageOf } from '../../protocol/errors.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from './Button.tsx';
import { modals } from './Dialog.tsx';
import { trackWork } from './layers.ts';
import { Sentence } from './marks.tsx';
import { Store, useStore } from './store.ts';

interface Toast {
  text: string;
  action?: { label: string; run(): void };
}

export const TOAST_MS = 8000;
const MAX_SHOWN = 3;
const toasts = new Store<Toast[]>([]);

/** Shows a toast until the user dismisses it or the returned function is called. */
export function lastingToast(text: string, action?: Toast['action']): () => void {
  const added = { text, action };
  toasts.set([...toasts.getState().filter((other) => other.text !== text), added].slice(-MAX_SHOWN));
  return () => dismiss(added);
}

/** Shows a toast for a few seconds. It disappears earlier if `outdated` resolves. */
export function toast(text: string, action?: Toast['action'], outdated?: Promise<unknown>): void {
  const end = lastingToast(text, action);
  setTimeout(end, TOAST_MS);
  void outdated?.then(end);
}

/** Runs what a user asked for, and tells them if it fails. */
export function attempt(action: Promise<unknown>): void {
  trackWork(action);
  action.catch((error) => toast(messageOf(error)));
}

function dismiss(gone: Toast): void {
  toasts.set(toasts.getState().filter((other) => other !== gone));
}

export function Toasts() {
  const place = useStore(modals).at(-1) ?? document.body;
  return createPortal(
    <div className="toasts" role="status">
      {useStore(toasts).map((shown) => (
        <div className="toast" key={shown.text}>
          <span>
            <Sentence text={shown.text} hasLinks={false} />
          </span>
          {shown.action && (
            <Button
              onClick={() => {
                dismiss(shown);
                shown.action?.run();
              }}
            >
              {shown.action.label}
            </Button>
          )}
          <IconButton icon={X} label={t('Dismiss')} onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>,
    place,
  );
}
