export const PROMPT_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,49}$/u;

export type PromptScope = 'user' | 'project';

export interface SavedPrompt {
  name: string;
  text: string;
  scope: PromptScope;
}
