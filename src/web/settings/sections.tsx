import type { ReactNode } from 'react';
import { Accounts } from '../accounts/Accounts.tsx';
import { t } from '../language/text.ts';
import { SavedPrompts } from '../prompts/SavedPrompts.tsx';
import { Access } from './Access.tsx';
import { Browser } from './Browser.tsx';
import { Hooks } from './Hooks.tsx';
import { Programs } from './Programs.tsx';
import { Project } from './Project.tsx';
import { Limits, Machine } from './plain-keys.tsx';

export interface Section {
  /** The last part of its address. */
  id: string;
  label: string;
  /** The keys that it sets without a `Field`, separated by spaces. */
  keys?: string;
  /** What it shows even if the config cannot be loaded. */
  own?: ReactNode;
  content: ReactNode;
}

export const SECTIONS: [Section, ...Section[]] = [
  { id: 'general', label: t('General'), own: <Browser />, content: <Machine /> },
  { id: 'agents', label: t('Agents and accounts'), keys: 'projects', content: <Accounts /> },
  { id: 'programs', label: t('Agent programs'), content: <Programs /> },
  { id: 'project', label: t('Project'), content: <Project /> },
  { id: 'prompts', label: t('Saved prompts'), keys: 'prompts', content: <SavedPrompts /> },
  { id: 'limits', label: t('Automatic work'), content: <Limits /> },
  { id: 'notifications', label: t('Notifications'), content: <Hooks /> },
  { id: 'access', label: t('Access'), content: <Access /> },
];
