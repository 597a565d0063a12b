import { type Language, language } from '../language/choice.ts';

/** cronstrue's name for each language, and the file that adds it. English is built in. */
const LOCALES: Record<Language, { name: string; load?(): Promise<unknown> }> = {
  en: { name: 'en' },
  'zh-CN': { name: 'zh_CN', load: () => import('cronstrue/locales/zh_CN.js') },
};

export const cronLocale = LOCALES[language].name;

/** If this fails, patterns are explained in English. */
export const loadCronWords = async () => LOCALES[language].load?.().catch(() => {});
