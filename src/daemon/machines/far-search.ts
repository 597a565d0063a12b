// Finds Afterturn and its Node on another machine. ssh's own PATH often lacks both, since version managers set
// themselves up in a file that only an interactive shell reads.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell expansions

/** Where nvm, fnm, Volta, asdf and mise keep Node, for a shell that loads its manager only on first use. */
const MANAGED_FOLDERS = [
  '"${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin',
  '"${XDG_CONFIG_HOME:-$HOME/.config}"/nvm/versions/node/*/bin',
  '"${FNM_DIR:-$data/fnm}"/node-versions/*/installation/bin',
  '"$HOME"/.fnm/node-versions/*/installation/bin',
  '"$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin',
  '"${VOLTA_HOME:-$HOME/.volta}"/bin',
  '"${ASDF_DATA_DIR:-$HOME/.asdf}"/installs/nodejs/*/bin',
  '"${MISE_DATA_DIR:-$data/mise}"/installs/node/*/bin',
];

/** The user's own shell reads this first, and may be fish or csh. So it has no single quote, line break or `!`. */
const SCRIPT = [
  'program=$1 data=${XDG_DATA_HOME:-$HOME/.local/share} base=$PATH login= node= seen=',
  'locate() { (PATH=$1; command -v "$2"); }',
  // Notes the folder of a Node that is new enough. The folder that fnm puts on the PATH is a link that ends with the login.
  `has_node() {
    case $(PATH=$1; node -v 2>/dev/null </dev/null) in ""|v?.*|v1?.*|v20.?.*|v20.1[0-8].*) return 1;; esac;
    node=$(locate "$1" node); node=$(cd "\${node%/*}" && pwd -P);
  }`,
  `run() {
    echo "afterturn-node:$node" >&2; echo "afterturn-program:$2" >&2;
    [ -d "\${2%/*}/../lib/node_modules/afterturn" ] && echo "afterturn-prefix:$(cd "\${2%/*}/.." && pwd -P)" >&2;
    case $1 in *fnm_multishells*) set -- "$node:$1" "$2";; esac;
    [ "$login" ] || exec env PATH="$1" "$2" bridge;
    export FAR_PATH="$1" FAR_PROGRAM="$2";
    exec "$SHELL" -lc "exec env -u FAR_PATH -u FAR_PROGRAM PATH=\\"\\$FAR_PATH\\" \\"\\$FAR_PROGRAM\\" bridge";
  }`,
  `try() {
    found=$(locate "$1" "$program") || return; seen=$found;
    has_node "$1" && run "$1" "$found";
    has_node "\${found%/*}:$1" && run "\${found%/*}:$1" "$found";
  }`,
  'try "$PATH"',
  'has_node "$PATH"',
  // A shell is only asked for its PATH, with no input, so that its start-up files cannot read from the link or block it.
  `for flags in -lc -lic -ic; do
    given=$(HISTFILE= "$SHELL" $flags "echo; env" </dev/null 2>/dev/null | sed -n "/^PATH=/{s///p;q;}");
    [ "$given" ] || continue;
    [ $flags = -lc ] && login=1 base=$given;
    try "$given"; has_node "$given";
  done`,
  'IFS=$(printf "\\nx"); IFS=${IFS%x}',
  // The folder in which something was installed most recently comes first.
  `for folder in $(ls -dt ${MANAGED_FOLDERS.join(' ')} 2>/dev/null); do
    try "$folder:$base"; [ "$node" ] || has_node "$folder:$base";
  done`,
  '[ "$node" ] && try "$node:$base:$(PATH=$node:$base; npm prefix -g 2>/dev/null </dev/null)/bin"',
  // The program may be a script that knows where its own Node is.
  '[ "$seen" ] && run "${node:+$node:}$base" "$seen"',
  'echo "afterturn-node:$node" >&2; echo "$program: not found" >&2; exit 127',
]
  .join('; ')
  .replace(/\n\s*/g, ' ');

const REPORT_LINE = /afterturn-(node|program|prefix):(.*)\n/g;

/** What the search reported. It is empty if none ran. */
export interface Found {
  /** The folder of a Node that can run Afterturn, or '' if there is none. */
  node?: string;
  program?: string;
  /** Where npm installed that program. */
  prefix?: string;
}

/** For the shell that ssh starts. A `program` that is more than a path is a command line of the user's own. */
export function bridgeCommand(program?: string): string {
  if (program && !/^[/~.$][\w@%+:,./-]*$/.test(program)) return `${program} bridge`;
  return `sh -c '${SCRIPT}' sh ${program ?? 'afterturn'}`;
}

export function foundIn(stderr: string): Found {
  return Object.fromEntries([...stderr.matchAll(REPORT_LINE)].map(([, name, value]) => [name, value]));
}

export const withoutReport = (stderr: string) => stderr.replace(REPORT_LINE, '');
