import { attempt } from '../ui/Toasts.tsx';

export const showShortcuts = () => attempt(import('./Shortcuts.tsx').then(({ show }) => show()));
