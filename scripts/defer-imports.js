// Some libraries are slow to load, and are needed seldom, by code that cannot wait for an `import()`.
// This Rolldown plugin gives each a chunk of its own, which is loaded when one of its exports is first read.
// It works like the proposed `import defer`, for a CommonJS build, and only for imports by name.
import path from 'node:path';

const PREFIX = 'deferred:';

/** This function's source goes into the bundle. */
function deferred(load) {
  let loaded;
  function get(_, name) {
    loaded ??= load();
    return loaded[name];
  }
  return new Proxy({}, { get });
}

const fileOf = (source) => `deferred-${path.parse(source).name}.js`;

/** Each of `sources` is written as it is in the `import` statements. */
export function deferImports(...sources) {
  return {
    name: 'defer-imports',
    async resolveId(source, importer) {
      if (!sources.includes(source) || !importer || importer.includes('node_modules')) return null;
      const { id } = await this.resolve(source, importer);
      this.emitFile({ type: 'chunk', id, fileName: fileOf(source), preserveSignature: 'strict' });
      return { id: PREFIX + fileOf(source), external: true, moduleSideEffects: false };
    },
    renderChunk: (code) =>
      code.replace(new RegExp(`require\\("${PREFIX}(.+?)"\\)`, 'g'), `(${deferred})(() => require("./$1"))`),
  };
}
