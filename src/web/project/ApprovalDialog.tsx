import {
  COMMAND_WARNING,
  type CommandName,
  PROJECT_COMMANDS,
  type UnapprovedCommand,
} from '../../protocol/project-commands.ts';
import { t, tx } from '../language/text.ts';
import { Findings } from '../trust/TrustDialog.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { baseName, revealed } from '../ui/format.ts';

const WORDS: Record<CommandName, { title: string; skip: string }> = {
  setup: { title: t("Run this project's setup command?"), skip: t('Skip setup') },
  run: { title: t("Run this project's run command?"), skip: t('Skip run') },
  check: { title: t("Run this project's check command?"), skip: t('Skip check') },
  teardown: { title: t("Run this project's teardown command?"), skip: t('Skip teardown') },
};

/** Resolves with the command if it is approved, `false` if it is skipped, or undefined if the dialog is closed. */
export function askApproval(name: CommandName, { file, command, changed }: UnapprovedCommand, isOptional?: boolean) {
  return showDialog<string | false>((close) => (
    <Dialog title={WORDS[name].title} onClose={close}>
      <p>
        {tx('Its <code>{file}</code> asks to run this {when}. You are asked again if it changes.', {
          file: baseName(file),
          when: PROJECT_COMMANDS[name].when,
        })}
      </p>
      <div className="code-frame">
        <div className="code-scroll wrapped">
          <pre className="code">{revealed(command)}</pre>
        </div>
      </div>
      {changed.length > 0 && <Findings cwd={file.slice(0, -baseName(file).length - 1)} findings={changed} />}
      <p className="muted">{COMMAND_WARNING}</p>
      <div className="actions">
        {/* This button has the focus, so that a key meant for the composer cannot approve the command. */}
        <Button data-autofocus onClick={() => close(isOptional ? false : undefined)}>
          {isOptional ? WORDS[name].skip : t('Not now')}
        </Button>
        <Button look="primary" onClick={() => close(command)}>
          {t('Approve and run')}
        </Button>
      </div>
    </Dialog>
  ));
}
