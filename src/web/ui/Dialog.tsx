import { X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { isPressed, KEYS } from '../commands/keys.ts';
import { t } from '../language/text.ts';
import { IconButton } from './Button.tsx';
import { isForEarlierPage, shownPage, useBackToClose } from './layers.ts';
import { Store, useStore } from './store.ts';

interface Shown {
  key: number;
  content: ReactNode;
}

const dialogs = new Store<Shown[]>([]);
/** The open modal dialogs. The last one is on top, and everything outside it is inert. */
export const modals = new Store<HTMLElement[]>([]);
let opened = 0;

/** Shows a dialog and resolves with its answer, or with undefined if the user dismisses it or leaves the page. */
export function showDialog<Answer = void>(render: (close: (answer?: Answer) => void) => ReactNode) {
  return new Promise<Answer | undefined>((resolve) => {
    if (isForEarlierPage()) return resolve(undefined);
    const key = ++opened;
    const close = (answer?: Answer) => {
      unsubscribe();
      dialogs.set(dialogs.getState().filter((shown) => shown.key !== key));
      // The dialog must be unmounted, and have returned the focus, before its caller continues.
      setTimeout(() => resolve(answer));
    };
    const unsubscribe = shownPage.subscribe(() => close());
    const content = render(close);
    dialogs.set([...dialogs.getState(), { key, content }]);
  });
}

export function isDialogOpen(): boolean {
  return dialogs.getState().length > 0;
}

export function Dialogs() {
  return useStore(dialogs).map(({ key, content }) => <div key={key}>{content}</div>);
}

interface Props {
  title: string;
  /** The dialog shows no header, and `title` is only its accessible name. */
  bare?: boolean;
  className?: string;
  onClose(): void;
  children: ReactNode;
}

/** Handles the submit shortcut by clicking the submit button, so that a disabled button still blocks it. */
function submitByKey({ nativeEvent, currentTarget }: KeyboardEvent<HTMLElement>): void {
  const button = isPressed(nativeEvent, KEYS.submit) && currentTarget.querySelector<HTMLElement>('[type="submit"]');
  if (!button) return;
  nativeEvent.preventDefault();
  button.click();
}

/** Focus goes to the child marked `data-autofocus`, else to the first control. */
export function Dialog({ title, bare, className = '', onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const [pressedOutside, setPressedOutside] = useState(false);
  // A tap outside also closes a phone's keyboard, so it does not close a dialog in which the user has typed.
  const [isEdited, setIsEdited] = useState(false);
  useBackToClose(onClose);
  useLayoutEffect(() => {
    const dialog = ref.current as HTMLDialogElement;
    dialog.showModal();
    dialog.querySelector<HTMLElement>('[data-autofocus]')?.focus();
    modals.set([...modals.getState(), dialog]);
    return () => {
      dialog.close();
      modals.set(modals.getState().filter((other) => other !== dialog));
    };
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      aria-label={title}
      onClose={() => onClose()}
      onPointerDown={({ target }) => setPressedOutside(target === ref.current)}
      onKeyDown={submitByKey}
      onClick={({ target }) => pressedOutside && !isEdited && target === ref.current && onClose()}
    >
      {bare ? (
        children
      ) : (
        <div className="dialog-body" onInput={() => setIsEdited(true)}>
          <header>
            <h2>{title}</h2>
            <IconButton icon={X} label={t('Close')} onClick={() => onClose()} />
          </header>
          {children}
        </div>
      )}
    </dialog>
  );
}
