import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { changePrompt } from '../../client/saved-prompts.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { firstChars } from '../../protocol/text.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenFile } from '../settings/context.ts';
import { Group, Row } from '../settings/Field.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { revealed } from '../ui/format.ts';
import { attempt } from '../ui/Toasts.tsx';
import { showPromptDialog } from './PromptDialog.tsx';
import { useSavedPrompts } from './saved.ts';

const MAX_SHOWN_CHARS = 160;

/** The prompts of the project in `cwd`, or else the user's own, as a part of the settings page. */
export function SavedPrompts({ cwd }: { cwd?: string }) {
  const { view, isLocked } = useOpenFile();
  const disabled = isLocked(['prompts']);
  const scope = cwd ? 'project' : 'user';
  const [changes, setChanges] = useState(0);
  const saved = useSavedPrompts(cwd, true, `${view.version} ${changes}`);
  const prompts = saved.prompts.filter((prompt) => prompt.scope === scope);
  const act = (action: Promise<unknown>) => attempt(action.finally(() => setChanges((count) => count + 1)));

  async function remove(prompt: SavedPrompt): Promise<void> {
    if (await confirmed(t('Delete /{name}?', { name: prompt.name }), t('Its text is not kept.'), t('Delete')))
      await changePrompt(client, { cwd, ...onShownMachine() }, prompt);
  }

  return (
    <Group
      title={t('Saved prompts')}
      help={t('Type / in a message to put one into the text. They work on every agent.')}
    >
      {prompts.map((prompt) => {
        const { name, text } = prompt;
        const excerpt = firstChars(text, MAX_SHOWN_CHARS);
        return (
          <Row key={name} label={`/${name}`} help={revealed(excerpt === text ? text : `${excerpt}…`)}>
            <IconButton
              icon={Pencil}
              label={t('Edit /{name}', { name })}
              disabled={disabled}
              onClick={() => act(showPromptDialog({ old: prompt, cwd }))}
            />
            <IconButton
              icon={Trash2}
              label={t('Delete /{name}', { name })}
              disabled={disabled}
              onClick={() => act(remove(prompt))}
            />
          </Row>
        );
      })}
      <Row keys="prompts" label={cwd ? t('For everyone in this project') : t('For you, in every project')}>
        <Button icon={Plus} disabled={disabled} onClick={() => act(showPromptDialog({ scope, cwd }))}>
          {t('New prompt')}
        </Button>
      </Row>
    </Group>
  );
}
