import { AfterturnError } from '../../protocol/errors.ts';
import { type CommandName, unapprovedCode, unapprovedCommand } from '../../protocol/project-commands.ts';
import { t } from '../language/text.ts';

interface Approval {
  name: CommandName;
  /** Offers to go without the command, which calls `action` with `false`. */
  isOptional?: boolean;
}

/** Runs `action`. If it is refused for an unapproved command, asks, and runs it again with the answer. */
export async function withApproval<Result>(
  { name, isOptional }: Approval,
  action: (answer?: string | false) => Promise<Result>,
): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    const unapproved = unapprovedCommand(error, name);
    if (!unapproved) throw error;
    const answer = await (await import('./ApprovalDialog.tsx')).askApproval(name, unapproved, isOptional);
    if (answer !== undefined) return action(answer);
    throw new AfterturnError(unapprovedCode(name), t("The project's {name} command needs your approval.", { name }));
  }
}
