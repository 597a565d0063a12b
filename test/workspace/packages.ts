// A Node project with one dependency.
export const manifest = (name: string, version: string) => JSON.stringify({ name, version });

export const NPM_PROJECT = {
  'package.json': JSON.stringify({ dependencies: { a: '^1.0.0' } }),
  'package-lock.json': JSON.stringify({ packages: { '': {}, 'node_modules/a': { version: '1.0.0' } } }),
};

export const installed = (version = '1.0.0') => ({
  'node_modules/a/package.json': manifest('a', version),
  'node_modules/a/index.js': 'console.log("from a")',
});
