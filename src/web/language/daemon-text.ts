import { daemonSentences } from './catalog.ts';
import { sentenceTranslator } from './sentences.ts';

/**
 * Translates an error, a notice or a label that the daemon has worded. The daemon speaks and stores English, for all
 * its clients. A sentence that daemon.<language>.json does not have stays as it is.
 */
export const fromDaemon = daemonSentences ? sentenceTranslator(daemonSentences) : (text: string) => text;

/** Translates the words of a choice that the daemon offers, such as a permission mode. */
export function choiceFromDaemon<Choice extends { label: string; description?: string }>(choice: Choice): Choice {
  return {
    ...choice,
    label: fromDaemon(choice.label),
    description: choice.description && fromDaemon(choice.description),
  };
}
