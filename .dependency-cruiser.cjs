// Each folder of src/ with those that it may import. docs/architecture.md explains the layers.
const MAY_IMPORT = {
  'codex-server': ['client', 'agents', 'system', 'protocol'],
  cli: ['codex-server', 'client', 'config', 'agents', 'system', 'protocol'],
  web: ['client', 'protocol'],
  api: ['daemon', 'config', 'store', 'system', 'protocol'],
  client: ['system', 'protocol'],
  daemon: ['workspace', 'config', 'agents', 'store', 'thread', 'system', 'protocol'],
  runner: ['agents', 'system', 'protocol'],
  config: ['agents', 'system', 'protocol'],
  agents: ['scripted', 'system', 'protocol'],
  store: ['thread', 'protocol'],
  workspace: ['system', 'protocol'],
  thread: ['protocol'],
  system: ['protocol'],
  protocol: [],
  scripted: [],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `layer-${folder}`,
      severity: 'error',
      // `serve` runs the daemon's bundle in its own process, and needs the entry's type.
      from: { path: `^src/${folder}/`, pathNot: '^src/cli/commands/serve' },
      to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})/` },
    })),
    {
      name: 'every-folder-has-a-layer',
      severity: 'error',
      from: { path: '^src/', pathNot: `^src/(${Object.keys(MAY_IMPORT).join('|')})/` },
      to: {},
    },
    {
      name: 'pure',
      comment: 'The rules and the protocol do no I/O.',
      severity: 'error',
      from: { path: '^src/(thread|protocol|web)/', pathNot: 'vite\\.config|^src/web/language/build/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'features-name-their-parts',
      comment: 'Only the entry takes the assembled daemon, and only the assembly takes features.',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/(api/main|daemon/daemon)\\.ts$' },
      to: { path: '^src/daemon/(daemon|[^/]+/feature)\\.ts$', pathNot: '^src/daemon/core/' },
    },
    {
      name: 'core-imports-no-feature',
      severity: 'error',
      from: { path: '^src/daemon/core/' },
      to: { path: '^src/daemon/', pathNot: '^src/daemon/core/' },
    },
    {
      name: 'ledger-through-the-engine',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/daemon/core/' },
      to: { path: '^src/daemon/core/(ledger|unwritten)\\.ts$' },
    },
    {
      name: 'agents-through-the-registry',
      severity: 'error',
      from: { pathNot: '^src/agents/' },
      to: { path: '^src/agents/[^/]+/', pathNot: '^src/agents/(demo/sample|codex/(wire|facts))\\.ts$' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: { path: '^src/' },
      to: { circular: true },
    },
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
