import './prompts.css';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { changePrompt } from '../../client/saved-prompts.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { revealed } from '../ui/format.ts';
import { attempt } from '../ui/Toasts.tsx';
import { showPromptDialog } from './PromptDialog.tsx';
import { useSavedPrompts } from './saved.ts';

interface Props {
  /** The project whose prompts are shown. Without it, they are the user's own. */
  cwd?: string;
  /** The version of their file. The list loads again when it changes. */
  version?: string;
}

/** Lists saved prompts in the settings page, which also says what is wrong with their file. */
export function SavedPrompts({ cwd, version }: Props) {
  const scope = cwd ? 'project' : 'user';
  const [changes, setChanges] = useState(0);
  const saved = useSavedPrompts(cwd, true, `${version} ${changes}`);
  const prompts = saved.prompts.filter((prompt) => prompt.scope === scope);
  const act = (action: Promise<unknown>) => attempt(action.finally(() => setChanges((count) => count + 1)));

  async function remove(prompt: SavedPrompt): Promise<void> {
    if (await confirmed(t('Delete /{name}?', { name: prompt.name }), t('Its text is not kept.'), t('Delete')))
      await changePrompt(client, { cwd, ...onShownMachine() }, prompt);
  }

  return (
    <div className="saved-prompts">
      <p className="muted">{t('Type / in a message to put one into the text. They work on every agent.')}</p>
      {prompts.length > 0 && (
        <ul className="bare-list" aria-label={t('Saved prompts')}>
          {prompts.map((prompt) => (
            <li key={prompt.name}>
              <div className="grow">
                <strong>/{prompt.name}</strong>
                <p className="muted truncate">{revealed(prompt.text)}</p>
              </div>
              <IconButton
                icon={Pencil}
                label={t('Edit /{name}', { name: prompt.name })}
                onClick={() => act(showPromptDialog({ old: prompt, cwd }))}
              />
              <IconButton
                icon={Trash2}
                label={t('Delete /{name}', { name: prompt.name })}
                onClick={() => act(remove(prompt))}
              />
            </li>
          ))}
        </ul>
      )}
      <Button icon={Plus} onClick={() => act(showPromptDialog({ scope, cwd }))}>
        {t('New prompt')}
      </Button>
    </div>
  );
}
