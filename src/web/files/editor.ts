// The editor's extensions: its keys, its look and its languages.

import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import {
  bracketMatching,
  HighlightStyle,
  indentUnit,
  LanguageDescription,
  syntaxHighlighting,
} from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { unifiedMergeView } from '@codemirror/merge';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension, Text } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { splitLines } from '../../protocol/line-ends.ts';
import { t } from '../language/text.ts';
import { baseName } from '../ui/format.ts';
import { phrases } from './phrases.ts';

const INDENT_SAMPLE_CHARS = 10_000;
export const DIFF_CONFIG = { scanLimit: 5000, timeout: 500 };

const colour = (token: string) => `var(--code-token-${token})`;
const STYLE = HighlightStyle.define([
  { tag: [tags.keyword, tags.operator, tags.meta], color: colour('keyword') },
  { tag: [tags.string, tags.regexp, tags.tagName], color: colour('string-expression') },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.attributeName], color: colour('constant') },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.typeName],
    color: colour('function'),
  },
  { tag: tags.comment, color: colour('comment') },
  { tag: [tags.heading, tags.strong], fontWeight: '600' },
  { tag: tags.emphasis, fontStyle: 'italic' },
]);

/** The editor has only LFs. The daemon puts the file's own line ends back. */
export const docOf = (text: string) => Text.of(splitLines(text).lines);

export function baseExtensions(path: string, doc: Text): Extension {
  const indent = /^(\t| {4}| {2})(?=[^\s*])/m.exec(doc.sliceString(0, INDENT_SAMPLE_CHARS))?.[1];
  return [
    // By default a stray CR would become a line break, and the next save would change it.
    EditorState.lineSeparator.of('\n'),
    EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, '\n')),
    EditorView.contentAttributes.of({ 'aria-label': t('Text of {path}', { path }), tabindex: '0' }),
    EditorView.lineWrapping,
    indentUnit.of(indent ?? '  '),
    phrases,
    lineNumbers(),
    highlightSpecialChars(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    bracketMatching(),
    history(),
    search({ top: true }),
    syntaxHighlighting(STYLE),
    keymap.of([...searchKeymap, ...historyKeymap, ...defaultKeymap, indentWithTab]),
  ];
}

export function languageFor(path: string): Promise<Extension> | undefined {
  return LanguageDescription.matchFilename(languages, baseName(path))?.load();
}

/** Shows the lines of `theirs` above the user's, wherever the two differ. */
export function comparedWith(theirs: Text): Extension {
  return unifiedMergeView({ original: theirs, diffConfig: DIFF_CONFIG });
}
