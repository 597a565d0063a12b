import './commands.css';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { KEYS, keyLabels } from './keys.ts';

const MEANINGS: Record<keyof typeof KEYS, string> = {
  send: 'Send, or queue while the agent works',
  steer: 'Steer the running turn',
  newLine: 'New line',
  recall: 'Recall an earlier prompt',
  quote: 'Quote the selection, or the last reply',
  save: 'Save the open file',
  stop: 'Stop the turn',
  stopEverything: 'Stop everything',
  accept: 'Allow, approve or answer a request',
  refuse: 'Deny a request',
  goToRequest: 'Go to the request',
  palette: 'Command palette',
  search: 'Search all threads',
  searchThread: 'Search this thread',
  newThread: 'New thread',
  previousThread: 'Previous thread',
  nextThread: 'Next thread',
  nextWaiting: 'Next thread that needs you',
  sidebar: 'Show or hide the sidebar',
  beside: 'Open a thread side by side, or go to the other side',
  activity: 'Show or hide turns and tasks',
  changes: 'Show or hide changes',
  terminal: 'Show or hide the terminal',
  submit: 'Submit a dialog, such as a commit',
  help: 'This list',
};

export function showShortcuts(): void {
  void showDialog((close) => (
    <Dialog title="Keyboard shortcuts" onClose={close}>
      <dl className="shortcuts">
        {Object.entries(MEANINGS).map(([name, meaning]) => (
          <div key={name}>
            <dt>{meaning}</dt>
            <dd>{keyLabels(KEYS[name as keyof typeof KEYS])}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  ));
}
