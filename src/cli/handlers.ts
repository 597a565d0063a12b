// Each command's code is loaded only when it runs.
const MODULES = {
  answer: () => import('./commands/answer.ts'),
  backup: () => import('./commands/backup.ts'),
  completion: () => import('./commands/completion.ts'),
  bridge: () => import('./commands/bridge.ts'),
  codex: () => import('./commands/codex.ts'),
  config: () => import('./commands/config.ts'),
  daemon: () => import('./commands/daemon.ts'),
  demo: () => import('./commands/demo.ts'),
  device: () => import('./commands/device.ts'),
  diff: () => import('./commands/diff.ts'),
  doctor: () => import('./commands/doctor.ts'),
  export: () => import('./commands/export.ts'),
  import: () => import('./commands/import.ts'),
  logs: () => import('./commands/logs.ts'),
  ls: () => import('./commands/ls.ts'),
  machine: () => import('./commands/machine.ts'),
  mcp: () => import('./commands/mcp.ts'),
  models: () => import('./commands/models.ts'),
  move: () => import('./commands/move.ts'),
  notifications: () => import('./commands/notifications.ts'),
  open: () => import('./commands/open.ts'),
  queue: () => import('./commands/queue.ts'),
  rewind: () => import('./commands/rewind.ts'),
  run: () => import('./commands/run.ts'),
  schedule: () => import('./commands/schedule.ts'),
  search: () => import('./commands/search.ts'),
  send: () => import('./commands/send.ts'),
  serve: () => import('./commands/serve.ts'),
  service: () => import('./commands/service.ts'),
  set: () => import('./commands/set.ts'),
  ship: () => import('./commands/ship.ts'),
  show: () => import('./commands/show.ts'),
  stop: () => import('./commands/stop.ts'),
  supervised: () => import('./commands/supervised.ts'),
  tasks: () => import('./commands/tasks.ts'),
  terminal: () => import('./commands/terminal.ts'),
  tidy: () => import('./commands/tidy.ts'),
  trust: () => import('./commands/trust.ts'),
  usage: () => import('./commands/usage.ts'),
  wait: () => import('./commands/wait.ts'),
  watch: () => import('./commands/watch.ts'),
  worktrees: () => import('./commands/worktrees.ts'),
};

type Modules = typeof MODULES;

/** Takes a command's arguments, then its options. */
export type Handler = (...args: unknown[]) => Promise<void>;

export function from<Name extends keyof Modules>(
  module: Name,
  name: keyof Awaited<ReturnType<Modules[Name]>>,
): Handler {
  return async (...args) => Reflect.get(await MODULES[module](), name)(...args);
}
