// CodeMirror's own words, by their English. It puts a number in the place of `$`.
import { EditorState } from '@codemirror/state';
import { t } from '../language/text.ts';

export const phrases = EditorState.phrases.of({
  Accept: t('Keep mine'),
  Reject: t('Take theirs'),
  'Control character': t('Control character'),
  'Selection deleted': t('Selection deleted'),
  Find: t('Find'),
  Replace: t('Replace'),
  next: t('next'),
  previous: t('previous'),
  all: t('all'),
  'match case': t('match case'),
  regexp: t('regexp'),
  'by word': t('by word'),
  replace: t('replace'),
  'replace all': t('replace all'),
  close: t('close'),
  'current match': t('current match'),
  'on line': t('on line'),
  'replaced $ matches': t('replaced $ matches'),
  'replaced match on line $': t('replaced match on line $'),
  'Go to line': t('Go to line'),
  go: t('go'),
});
