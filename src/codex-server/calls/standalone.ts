// These methods are used when there is no upstream Codex server. They give a client just enough to start without an
// account, and to search for files.
import path from 'node:path';
import { z } from 'zod';
import { CODEX_VERSION, emptyPage } from '../frames.ts';
import { DEFAULT, PLAN } from '../translate/threads.ts';
import { codexHome } from '../upstream.ts';
import { type Methods, method } from './method.ts';

export const standaloneMethods: Methods = {
  initialize: () => ({
    userAgent: `afterturn/${CODEX_VERSION}`,
    codexHome: codexHome(),
    platformFamily: process.platform === 'win32' ? 'windows' : 'unix',
    platformOs: { darwin: 'macos', win32: 'windows' }[process.platform as string] ?? process.platform,
  }),
  'account/read': () => ({ account: null, requiresOpenaiAuth: false }),
  getAuthStatus: () => ({ authMethod: null, authToken: null, requiresOpenaiAuth: false }),
  'config/read': () => ({ config: {}, origins: {} }),
  'configRequirements/read': () => ({ requirements: null }),
  'skills/list': () => ({ data: [] }),
  'hooks/list': () => ({ data: [] }),
  // This call names no thread, so it is answered for the thread that was opened last.
  'permissionProfile/list': async (connection) => {
    const { agent, cwd } = await connection.headOf(connection.latestThreadId);
    const { modes } = await connection.call('getCatalog', { agent, cwd });
    return {
      data: modes.map(({ id, label, description = label }) => ({ id, description, allowed: true })),
      nextCursor: null,
    };
  },
  'mcpServerStatus/list': () => emptyPage,
  'collaborationMode/list': () => ({
    data: [
      { name: 'Plan', mode: PLAN },
      { name: 'Default', mode: DEFAULT },
    ],
  }),
  fuzzyFileSearch: method({ query: z.string(), roots: z.array(z.string()) }, async (connection, { query, roots }) => {
    const found = roots.map(async (root) => {
      const { files } = await connection.call('findFiles', { cwd: root, q: query });
      return files.map((file, at) => {
        return { root, path: file, file_name: path.basename(file), match_type: 'file', score: files.length - at };
      });
    });
    return { files: (await Promise.all(found)).flat() };
  }),
};
