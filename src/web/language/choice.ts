// Decides the page's language, which then holds until the page is reloaded.

/** The first is the one that the source is written in. */
export const LANGUAGES = ['en', 'zh-CN'] as const;
export type Language = (typeof LANGUAGES)[number];

export const LANGUAGE_KEY = 'afterturn.language';
const baseOf = (tag: string) => tag.toLowerCase().split(/[-_]/)[0];

/**
 * Picks the user's choice, or else the first of the browser's languages that there is text for. The locale is for
 * `Intl`. It keeps the browser's region, so that British English gets British dates.
 */
export function negotiate(wanted: readonly string[], choice?: string | null): { language: Language; locale: string } {
  const matches = [choice ?? '', ...wanted].map((tag) => LANGUAGES.find((id) => baseOf(id) === baseOf(tag)));
  const language = matches.find(Boolean) ?? 'en';
  // A language that names its region must keep it: dates for zh-TW would be in another script than the text.
  const regional = wanted.find((tag) => /^[a-z]+-[A-Z]{2}$/.test(tag) && baseOf(tag) === language);
  return { language, locale: regional ?? language };
}

// Workers and tests have no page, and use English.
const hasPage = typeof document !== 'undefined';

/** The language that the user picked in this browser, or null to follow the browser's. */
export const chosenLanguage = hasPage ? localStorage.getItem(LANGUAGE_KEY) : null;
export const { language, locale } = negotiate(hasPage ? navigator.languages : [], chosenLanguage);
