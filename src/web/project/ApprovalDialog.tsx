import {
  COMMAND_WARNING,
  type CommandName,
  PROJECT_COMMANDS,
  PROJECT_FILE,
  type UnapprovedCommand,
} from '../../protocol/project-commands.ts';
import { Findings } from '../trust/TrustDialog.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { revealed } from '../ui/format.ts';

/** The command if it is approved, `false` to go without it, or nothing if the dialog is closed. */
export function askApproval(name: CommandName, { file, command, changed }: UnapprovedCommand, isOptional?: boolean) {
  return showDialog<string | false>((close) => (
    <Dialog title={`Run this project's ${name} command?`} onClose={close}>
      <p>
        Its <code>{PROJECT_FILE}</code> asks to run this {PROJECT_COMMANDS[name].when}. You are asked again if it
        changes.
      </p>
      <div className="code-frame">
        <div className="code-scroll wrapped">
          <pre className="code">{revealed(command)}</pre>
        </div>
      </div>
      {changed.length > 0 && <Findings cwd={file.slice(0, -PROJECT_FILE.length - 1)} findings={changed} />}
      <p className="muted">{COMMAND_WARNING}</p>
      <div className="actions">
        {/* A key meant for the composer must not approve it. */}
        <Button data-autofocus onClick={() => close(isOptional ? false : undefined)}>
          {isOptional ? 'Go without' : 'Not now'}
        </Button>
        <Button look="primary" onClick={() => close(command)}>
          Approve and run
        </Button>
      </div>
    </Dialog>
  ));
}
