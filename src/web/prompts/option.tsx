import { Bookmark } from 'lucide-react';
import { usableText } from '../../client/saved-prompts.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { firstChars } from '../../protocol/text.ts';
import { t } from '../language/text.ts';
import type { Option } from '../ui/Options.tsx';

/** The option says whose prompt it is, because a repository can give its own any name. */
export function promptOption(prompt: SavedPrompt, insert: (text: string) => void): Option {
  const text = usableText(prompt);
  return {
    id: `${prompt.scope} ${prompt.name}`,
    icon: Bookmark,
    label: `/${prompt.name}`,
    detail: firstChars(text, 200),
    aside: <span className="badge">{prompt.scope === 'project' ? t("Project's prompt") : t('Your prompt')}</span>,
    pick: () => insert(text),
  };
}
