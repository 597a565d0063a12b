// Loaded into every Node under Wine, to make up for two things that Wine lacks.
const childProcess = require('node:child_process');
const net = require('node:net');

// Wine refuses the socket options behind this, and Node's `fetch` then fails.
net.Socket.prototype.setKeepAlive = function () {
  return this;
};

const { spawnSync } = childProcess;

/** Wine's `taskkill` has no `/T`, so it is given each process of the tree by its pid. */
childProcess.spawnSync = (program, args, options) => {
  if (program !== 'taskkill' || !args.includes('/T')) return spawnSync(program, args, options);
  const listing = spawnSync('wmic', ['process', 'get', 'ParentProcessId,ProcessId']).stdout.toString('utf16le');
  const rows = [...listing.matchAll(/(\d+) +(\d+)/g)];
  const tree = new Set([args[args.indexOf('/PID') + 1]]);
  for (const member of tree) for (const [, parent, pid] of rows) if (parent === member) tree.add(pid);
  return spawnSync(program, ['/F', ...[...tree].flatMap((pid) => ['/PID', pid])], options);
};
