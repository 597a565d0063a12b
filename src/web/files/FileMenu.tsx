import { Copy, Ellipsis, ExternalLink, Undo2 } from 'lucide-react';
import { EDITORS, type Editor, editorLink, fullPath, isJetBrains } from '../../client/editors.ts';
import { t } from '../language/text.ts';
import { useMachines } from '../remote/machines.tsx';
import { useThread } from '../thread/context.ts';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { MenuButton, type MenuEntry } from '../ui/Menu.tsx';
import { Stored } from '../ui/storage.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import type { OpenFile } from './open-file.ts';

const lastEditor = new Stored<Editor>('editor', 'vscode');
const ALL = Object.keys(EDITORS) as Editor[];

export function FileMenu({ file }: { file: OpenFile }) {
  const machine = useThread((thread) => thread.machine);
  const ssh = useMachines().find(({ name }) => name === machine)?.ssh;

  function editorEntries(root: string): MenuEntry[] {
    if (machine && !ssh) return [t('No editor can open it, because {machine} is not reached over SSH.', { machine })];
    const { doc, selection } = file.getState().editor ?? {};
    const at = selection?.main.from ?? 0;
    const { number: line = 1, from = 0 } = doc?.lineAt(at) ?? {};
    // Gateway serves all JetBrains IDEs.
    const editors = ssh
      ? ALL.filter((editor) => !isJetBrains(editor) || editor === 'idea')
      : ALL.toSorted((one, other) => Number(other === lastEditor.getState()) - Number(one === lastEditor.getState()));
    return editors.map((editor) => ({
      label: t('Open in {editor}', { editor: ssh && isJetBrains(editor) ? 'JetBrains Gateway' : EDITORS[editor] }),
      icon: ExternalLink,
      run() {
        lastEditor.set(editor);
        window.open(editorLink(editor, { root, path: file.path, line, column: at - from + 1, ssh }), '_self');
      },
    }));
  }

  function entries(): MenuEntry[] {
    const { info, isUnsaved } = file.getState();
    return [
      { label: t('Copy path'), icon: Copy, run: () => attempt(copy(file.path)) },
      ...(info ? [{ label: t('Copy full path'), icon: Copy, run: () => attempt(copy(fullPath(info))) }] : []),
      ...(isUnsaved ? [{ label: t('Discard my edits'), icon: Undo2, run: () => file.discard() }] : []),
      ...(info ? editorEntries(info.root) : []),
    ];
  }
  return <MenuButton icon={Ellipsis} label={t('File actions')} entries={entries} />;
}

async function copy(path: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(path).then(() => toast(t('Copied the path.')));
  // Browsers offer no clipboard to a page on plain HTTP, other than on loopback.
  await showDialog((close) => (
    <Dialog title={t('Copy path')} onClose={close}>
      <input
        className="field"
        readOnly
        data-autofocus
        aria-label={t('Path')}
        value={path}
        onFocus={({ target }) => target.select()}
      />
    </Dialog>
  ));
}
