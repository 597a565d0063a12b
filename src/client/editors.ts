// The links that open a file in a desktop editor.
import type { FilePosition } from '../protocol/file-position.ts';

/** The value is the editor's label. The key of a JetBrains IDE is its name in the Toolbox App's links. */
export const EDITORS = {
  vscode: 'VS Code',
  cursor: 'Cursor',
  zed: 'Zed',
  idea: 'IntelliJ IDEA',
  'web-storm': 'WebStorm',
  pycharm: 'PyCharm',
  goland: 'GoLand',
  'php-storm': 'PhpStorm',
  rubymine: 'RubyMine',
  clion: 'CLion',
  rd: 'Rider',
} as const;
export type Editor = keyof typeof EDITORS;

export interface EditorTarget extends FilePosition {
  root: string;
  /** For a file on another machine: `host`, `user@host` or `ssh://user@host:port`. */
  ssh?: string;
}

export const isJetBrains = (editor: Editor) => !['vscode', 'cursor', 'zed'].includes(editor);

export function fullPath({ root, path }: { root: string; path: string }): string {
  const separator = root.startsWith('/') ? '/' : '\\';
  return root.replace(/[\\/]$/, '') + separator + path.replaceAll('/', separator);
}

export function editorLink(editor: Editor, target: EditorTarget): string {
  const { root, path, line = 1, column = 1, ssh } = target;
  const remote = ssh ? destinationOf(ssh) : undefined;
  if (isJetBrains(editor)) {
    if (remote) return gatewayLink(remote, root);
    // These links name a project that the IDE knows, and count lines and columns from 0.
    const project = root.split(/[\\/]/).at(-1) ?? '';
    return `jetbrains://${editor}/navigate/reference?${queryOf({ project, path: `${path}:${line - 1}:${column - 1}` })}`;
  }
  const names = fullPath(target).split(root.startsWith('/') ? '/' : '\\');
  const encoded = names.filter(Boolean).map(encodeURIComponent).join('/');
  // Without a line, VS Code takes a remote path for a folder.
  const place = `/${encoded.replace(/^(\w)%3A/, '$1:')}:${line}:${column}`;
  if (!remote) return `${editor}://file${place}`;
  return editor === 'zed'
    ? `zed://ssh/${remote.authority}${place}`
    : `${editor}://vscode-remote/ssh-remote+${remote.authority}${place}`;
}

function destinationOf(ssh: string) {
  const authority = ssh.replace(/^ssh:\/\/|\/$/g, '');
  const [, user, host = authority, port = '22'] = /^(?:(.*)@)?(\[.*\]|[^:]*)(?::(\d+))?$/.exec(authority) ?? [];
  return { authority, user, host, port };
}

/** Gateway opens a project, and has no way to name a file in it. */
function gatewayLink({ user, host, port }: ReturnType<typeof destinationOf>, projectPath: string): string {
  const fields = { type: 'ssh', deploy: 'false', host, port, ...(user && { user }), projectPath };
  return `jetbrains-gateway://connect#${queryOf(fields)}`;
}

function queryOf(fields: Record<string, string>): string {
  return Object.entries(fields)
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&');
}
