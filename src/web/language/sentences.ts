// Translates finished English text, sentence by sentence, from a list of known ones.

/** This bounds the time that the patterns can take. */
const MAX_TEXT_CHARS = 1000;
const PLACEHOLDER = /\{(\d)\}/g;

/** `known` maps each English sentence to its translation. `{0}` stands for a part that varies. */
export function sentenceTranslator(known: Record<string, string>): (text: string) => string {
  const exact = new Map(Object.entries(known));
  const patterns = [...exact]
    .filter(([english]) => english.includes('{0}'))
    .map(([english, translation]) => {
      const source = english.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(PLACEHOLDER, '(?<at$1>.+?)');
      return { pattern: new RegExp(`^${source}$`), translation };
    });

  function translated(sentence: string): string {
    const whole = exact.get(sentence);
    if (whole) return whole;
    for (const { pattern, translation } of patterns) {
      const parts = pattern.exec(sentence)?.groups;
      if (parts) return translation.replace(PLACEHOLDER, (_, index) => phrase(parts[`at${index}`] ?? ''));
    }
    return sentence;
  }
  /** A part can be a known phrase itself. A single word is a name, even if it is also a known label. */
  const phrase = (part: string) => (part.includes(' ') ? translated(part) : part);

  return (text) => {
    if (text.length > MAX_TEXT_CHARS) return text;
    const sentences = text.split(/(?<=\.) (?=[A-Z\d`])/).map(translated);
    // A full-width stop brings its own space.
    return sentences.reduce((before, next) => `${before}${before.endsWith('。') ? '' : ' '}${next}`);
  };
}
