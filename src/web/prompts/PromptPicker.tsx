import { BookmarkPlus, History } from 'lucide-react';
import { useState } from 'react';
import { LIMITS } from '../../protocol/limits.ts';
import { splitPastes } from '../../protocol/pastes.ts';
import { firstChars } from '../../protocol/text.ts';
import { appendToDraft, continueDraft, draftOf, NEW_THREAD } from '../composer/drafts.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { matches } from '../ui/Options.tsx';
import { Picker } from '../ui/Picker.tsx';
import { promptOption } from './option.tsx';
import { showPromptDialog } from './PromptDialog.tsx';
import { recentPrompts } from './recent.ts';
import { useSavedPrompts } from './saved.ts';

type Choice = { text: string } | 'save';

/** Adds the prompt that the user picks to the draft, or saves the draft as a prompt. */
export async function showPromptPicker(draftKey: string, cwd?: string): Promise<void> {
  const choice = await showDialog<Choice>((close) => <PromptPicker {...{ draftKey, cwd, close }} />);
  if (choice === 'save') await showPromptDialog({ text: draftOf(draftKey).getState().text.trim(), cwd });
  else if (choice) {
    appendToDraft(draftKey, choice.text);
    continueDraft(draftKey);
  }
}

function excerptOf(text: string) {
  const { typed, pastes } = splitPastes(text, LIMITS.attachmentsPerMessage);
  const [label = '', detail] = [typed, ...pastes].filter(Boolean).map((part) => firstChars(part, 200));
  return { label, detail };
}

function PromptPicker({ draftKey, cwd, close }: { draftKey: string; cwd?: string; close(choice?: Choice): void }) {
  const [query, setQuery] = useState('');
  const saved = useSavedPrompts(cwd);
  const recent = useAsync(() => recentPrompts(draftKey === NEW_THREAD ? undefined : draftKey), [draftKey]);
  const isPending = saved.isPending || !(recent.value || recent.error);
  const options = [
    ...saved.prompts
      .filter(({ name, text }) => matches(query, `/${name} ${text}`))
      .map((prompt) => ({ ...promptOption(prompt, (text) => close({ text })), group: t('Saved') })),
    ...(recent.value ?? [])
      .filter((text) => matches(query, text))
      .map((text, index) => ({
        id: `${index}`,
        group: t('Earlier'),
        icon: History,
        ...excerptOf(text),
        pick: () => close({ text }),
      })),
  ];
  return (
    <Picker
      title={t('Prompts')}
      placeholder={t('Search prompts')}
      {...{ query, isPending }}
      // The two lists arrive apart, and the first must not move under a finger.
      options={isPending ? [] : options}
      onQuery={setQuery}
      empty={isPending ? t('Loading…') : t('No prompts found')}
      footer={
        <>
          <div className="grow">
            <Problem text={recent.error ?? saved.problem} />
          </div>
          <Button icon={BookmarkPlus} onClick={() => close('save')}>
            {draftOf(draftKey).getState().text.trim() ? t('Save the draft as a prompt') : t('New prompt')}
          </Button>
        </>
      }
      onClose={() => close()}
    />
  );
}
