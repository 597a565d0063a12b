import { daemonSentences } from './catalog.ts';
import { sentenceTranslator } from './sentences.ts';

/**
 * Translates an error, a notice or a label that the daemon has worded. The daemon speaks and stores English, for all
 * its clients. A sentence that daemon.<language>.json does not have stays as it is.
 */
export const fromDaemon = daemonSentences ? sentenceTranslator(daemonSentences) : (text: string) => text;
