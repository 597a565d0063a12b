import './triggers.css';
import { X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { DEFAULT_CHECK_ROUNDS, LIMITS } from '../../protocol/limits.ts';
import { COMMAND_WARNING, PROJECT_COMMANDS } from '../../protocol/project-commands.ts';
import { isComposing } from '../commands/keys.ts';
import type { Draft } from '../composer/drafts.ts';
import { client, useMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import type { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';

/** The part of the composer that holds the draft's check. */
export function CheckField({ draft, cwd, onEnter }: { draft: Stored<Draft>; cwd?: string; onEnter(): void }) {
  const { command = '', rounds } = useStore(draft, ({ check }) => check) ?? {};
  const set = (check?: Draft['check']) => draft.set({ ...draft.getState(), check });
  const machine = useMachine();
  const { value: own } = useAsync(
    () => (cwd ? client.call('getProjectCheck', { cwd, machine }) : undefined),
    [cwd, machine],
  );
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!field.current?.value) field.current?.focus();
  }, []);
  const roundsOf = (typed: number) =>
    typed ? Math.min(Math.max(Math.round(typed), 1), LIMITS.checkRounds) : undefined;
  return (
    <div className="check-field">
      <label className="grow">
        {t('Until this passes')}
        <input
          ref={field}
          className="field"
          placeholder={t('A command, such as {example}', { example: PROJECT_COMMANDS.check.example })}
          spellCheck={false}
          autoCapitalize="off"
          maxLength={LIMITS.triggerCommandChars}
          value={command}
          onChange={({ target }) => set({ command: target.value, rounds })}
          onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !isComposing(nativeEvent) && onEnter()}
        />
      </label>
      <label>
        {t('Rounds')}
        <input
          className="field"
          type="number"
          min={1}
          max={LIMITS.checkRounds}
          placeholder={String(DEFAULT_CHECK_ROUNDS)}
          value={rounds ?? ''}
          onChange={({ target }) => set({ command, rounds: roundsOf(target.valueAsNumber) })}
        />
      </label>
      <IconButton className="small" icon={X} label={t('Remove the check')} onClick={() => set()} />
      {/* A repository's command is shown whole, and is used only after a click. */}
      {own?.command && !command && (
        <p>
          <Button className="small" onClick={() => set({ command: own.command ?? '', rounds })}>
            {t("Use the project's check")}
          </Button>{' '}
          <code>{revealed(own.command)}</code>
        </p>
      )}
      <p className="muted">
        {t('Afterturn runs this command whenever the agent finishes.')} {COMMAND_WARNING}
      </p>
    </div>
  );
}
