import { ClipboardList } from 'lucide-react';
import { PASTE_TYPE } from '../../protocol/pastes.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';

const MAX_INLINE = { chars: 4000, lines: 40 };

export const linesIn = (text: string) => text.trimEnd().split('\n').length;
export const isLongPaste = (text: string) => text.length > MAX_INLINE.chars || linesIn(text) > MAX_INLINE.lines;
export const pasteFile = (text: string) => new File([text], t('Pasted text'), { type: PASTE_TYPE });
export const loadPasteDialog = () => import('./PasteDialog.tsx');

export function PasteButton({ lines, ...rest }: { lines?: number; look?: 'quiet'; onClick(): void }) {
  return (
    <Button icon={ClipboardList} {...rest}>
      {t('Pasted text')}
      {!!lines && <span className="muted figure">{t('{lines, plural, one {# line} other {# lines}}', { lines })}</span>}
    </Button>
  );
}
