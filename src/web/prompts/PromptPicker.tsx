import { History } from 'lucide-react';
import { useState } from 'react';
import { titleFrom } from '../../protocol/title.ts';
import { appendToDraft, continueDraft, NEW_THREAD } from '../composer/drafts.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { useAsync } from '../ui/hooks.ts';
import { matches } from '../ui/Options.tsx';
import { Picker } from '../ui/Picker.tsx';
import { recentPrompts } from './recent.ts';

/** Adds the prompt that the user picks to the draft. */
export async function showPromptPicker(draftKey: string, cwd?: string): Promise<void> {
  const text = await showDialog<string>((close) => <PromptPicker {...{ draftKey, cwd, close }} />);
  if (!text) return;
  appendToDraft(draftKey, text);
  continueDraft(draftKey);
}

function PromptPicker({ draftKey, close }: { draftKey: string; cwd?: string; close(text?: string): void }) {
  const [query, setQuery] = useState('');
  const recent = useAsync(() => recentPrompts(draftKey === NEW_THREAD ? undefined : draftKey), [draftKey]);
  const options = (recent.value ?? []).flatMap((text, index) =>
    matches(query, text)
      ? {
          id: `${index}`,
          group: 'Earlier',
          icon: History,
          label: titleFrom({ text, attachments: [] }),
          pick: () => close(text),
        }
      : [],
  );
  return (
    <Picker
      title="Prompts"
      placeholder="Search prompts"
      {...{ query, options }}
      onQuery={setQuery}
      isPending={recent.loading}
      empty={recent.error ?? (recent.loading ? 'Loading…' : 'No prompts found')}
      onClose={() => close()}
    />
  );
}
