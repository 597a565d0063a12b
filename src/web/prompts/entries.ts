// What the first page needs of prompts. The rest loads on demand.
import { attempt } from '../ui/Toasts.tsx';

export function pickPrompt(draftKey: string, cwd?: string): void {
  attempt(import('./PromptPicker.tsx').then(({ showPromptPicker }) => showPromptPicker(draftKey, cwd)));
}

export function savePromptFrom(text: string, cwd?: string): void {
  attempt(import('./PromptDialog.tsx').then(({ showPromptDialog }) => showPromptDialog({ text, cwd })));
}
