// The daemon must not load code from the disk after it has started, because an upgrade may have replaced that code.
// One large bundle would meet that need, but Node parses all of it at start and keeps its source in memory. So the chunks
// that load on demand are compressed into one file, which the daemon reads at start and unpacks as it needs them.
import { deflateRawSync } from 'node:zlib';

/** This function's source goes at the top of the entry. `places` has the byte range of each chunk in the pack. */
function packedRequire(nodeRequire, entry, entryName, packName, places) {
  const pack = nodeRequire('node:fs').readFileSync(`${__dirname}/${packName}`);
  const modules = new Map([[entryName, entry]]);
  return Object.assign(function require(name) {
    if (modules.has(name)) return modules.get(name).exports;
    if (!places[name]) return nodeRequire(name);
    const source = nodeRequire('node:zlib').inflateRawSync(pack.subarray(...places[name]));
    const module = { exports: {} };
    modules.set(name, module);
    const run = new Function(
      'exports',
      'require',
      'module',
      '__filename',
      '__dirname',
      `${source}\n//# sourceURL=${name}`,
    );
    run(module.exports, require, module, __filename, __dirname);
    return module.exports;
  }, nodeRequire);
}

/** A Rolldown plugin for a CommonJS build that is started from one entry. */
export const packChunks = (entryName) => ({
  name: 'pack-chunks',
  generateBundle(_, bundle) {
    const chunks = Object.values(bundle).filter(({ type }) => type === 'chunk');
    const entry = chunks.find(({ name }) => name === entryName);
    const packName = `${entryName}.pack`;
    const [parts, places] = [[], {}];
    let end = 0;
    for (const { fileName, code } of chunks.filter((chunk) => chunk !== entry)) {
      const part = deflateRawSync(code);
      parts.push(part);
      places[`./${fileName}`] = [end, end + part.length];
      end += part.length;
      delete bundle[fileName];
    }
    const given = [`./${entry.fileName}`, packName, places].map((value) => JSON.stringify(value));
    entry.code = `"use strict";\nrequire = (${packedRequire})(require, module, ${given.join(', ')});\n${entry.code}`;
    this.emitFile({ type: 'asset', fileName: packName, source: Buffer.concat(parts) });
  },
});
