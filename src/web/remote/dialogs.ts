import { attempt } from '../ui/Toasts.tsx';

export const showMachines = () => attempt(import('./MachinesDialog.tsx').then(({ show }) => show()));
export const showDevices = () => attempt(import('./DevicesDialog.tsx').then(({ show }) => show()));
