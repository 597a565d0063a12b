import { chosenLanguage, LANGUAGE_KEY, type Language } from './choice.ts';
import { t } from './text.ts';

/** Reloads the page in a language, or in the browser's for an empty one. Drafts and unsent messages outlast that. */
function chooseLanguage(id: string): void {
  if (id) localStorage.setItem(LANGUAGE_KEY, id);
  else localStorage.removeItem(LANGUAGE_KEY);
  location.reload();
}

// not translated: each name is in its own language, so that a user who cannot read the page still finds theirs
const LABELS: Record<Language, string> = { en: 'English', 'zh-CN': '简体中文（模型翻译）' };

/** The choice of language for this browser. Give it an `id` for a label of your own. */
export function LanguagePicker({ id }: { id?: string }) {
  return (
    <select
      id={id}
      aria-label={t('Language')}
      defaultValue={chosenLanguage ?? ''}
      onChange={(event) => chooseLanguage(event.currentTarget.value)}
    >
      <option value="">{t('Same as the browser')}</option>
      {Object.entries(LABELS).map(([language, label]) => (
        <option key={language} value={language} lang={language}>
          {label}
        </option>
      ))}
    </select>
  );
}
