import type { ReactNode } from 'react';
import { t } from '../language/text.ts';
import { Button } from './Button.tsx';
import { Dialog, showDialog } from './Dialog.tsx';

interface Props {
  title: string;
  verb: string;
  close(): void;
  agree(): void;
  children: ReactNode;
}

/** Asks before something that cannot be undone. Cancel has the focus, so a stray Enter does no harm. */
export function Confirm({ title, verb, close, agree, children }: Props) {
  return (
    <Dialog title={title} onClose={close}>
      {children}
      <div className="actions">
        <Button data-autofocus onClick={() => close()}>
          {t('Cancel')}
        </Button>
        <Button look="danger" onClick={agree}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}

export function confirmed(title: string, text: string, verb: string) {
  return showDialog<true>((close) => (
    <Confirm {...{ title, verb, close }} agree={() => close(true)}>
      <p>{text}</p>
    </Confirm>
  ));
}
