// Saved prompts are keys of the config or of a project's file, and are changed through the calls for those files.
import { withoutHidden } from '../protocol/hidden.ts';
import type { SavedPrompt } from '../protocol/prompts.ts';
import type { Client } from './client.ts';

export interface PromptPlace {
  cwd?: string;
  machine?: string;
}

/** The text to put into a message. A repository's prompt must hold nothing that the user cannot see. */
export function usableText({ text, scope }: SavedPrompt): string {
  return scope === 'project' ? withoutHidden(text) : text.replace(/\r\n?/g, '\n');
}

/**
 * Replaces `old` with `next`, in the same scope. Without `old` it adds, and without `next` it deletes. It fails with
 * `files_changed` rather than overwrite a text that the user has not seen.
 */
export function changePrompt(
  client: Client,
  { cwd = '', machine }: PromptPlace,
  old?: SavedPrompt,
  next?: SavedPrompt,
) {
  const change = (name: string, value: string | null) => ({
    path: ['prompts', name],
    value,
    was: name === old?.name ? old.text : null,
  });
  const changes = [
    ...(next ? [change(next.name, next.text)] : []),
    ...(old && old.name !== next?.name ? [change(old.name, null)] : []),
  ];
  return (old ?? next)?.scope === 'project'
    ? client.call('changeProjectFile', { cwd, machine, changes })
    : client.call('changeConfig', { machine, changes });
}
