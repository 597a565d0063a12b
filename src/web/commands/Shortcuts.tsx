import './commands.css';
import { t } from '../language/text.ts';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { KEYS, keyLabels } from './keys.ts';

const MEANINGS: Record<keyof typeof KEYS, string> = {
  send: t('Send, or queue while the agent works'),
  steer: t('Steer the running turn'),
  newLine: t('New line'),
  recall: t('Recall an earlier prompt'),
  quote: t('Quote the selection, or the last reply'),
  save: t('Save the open file'),
  stop: t('Stop the turn'),
  stopEverything: t('Stop everything'),
  accept: t('Allow, approve or answer a request'),
  refuse: t('Deny a request'),
  goToRequest: t('Go to the request'),
  palette: t('Command palette'),
  search: t('Search all threads'),
  searchThread: t('Search this thread'),
  newThread: t('New thread'),
  previousThread: t('Previous thread'),
  nextThread: t('Next thread'),
  nextWaiting: t('Next thread that needs you'),
  sidebar: t('Show or hide the sidebar'),
  beside: t('Open a thread side by side, or go to the other side'),
  activity: t('Show or hide turns and tasks'),
  changes: t('Show or hide changes'),
  terminal: t('Show or hide the terminal'),
  submit: t('Submit a dialog, such as a commit'),
  inbox: t('Go to the inbox'),
  nextRow: t('Inbox: next row'),
  previousRow: t('Inbox: previous row'),
  selectRow: t('Inbox: select the row'),
  openRow: t('Inbox: reply, or show the request'),
  closeRow: t('Inbox: close the row, or clear the selection'),
  allowRows: t('Inbox: allow the command'),
  mergeRows: t('Inbox: merge'),
  dismissRows: t('Inbox: mark as done'),
  archiveRows: t('Inbox: archive'),
  help: t('This list'),
};

export function show(): void {
  void showDialog((close) => (
    <Dialog title={t('Keyboard shortcuts')} onClose={close}>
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
