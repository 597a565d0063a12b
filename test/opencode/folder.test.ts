import path from 'node:path';
import { expect, test } from 'vitest';
import { inspectFolder } from '../../src/agents/opencode/folder.ts';
import { writeFiles } from '../support/agent-checks.ts';
import { scratchFolder } from '../support/scratch.ts';

test.for([
  [{ 'app/opencode.jsonc': '{ "model": "a/b", // fine\n }', 'app/.opencode/skills/a/SKILL.md': '' }, []],
  [{ '../opencode.json': '{"mcp":{}}', '../.opencode/plugin/mine.js': '' }, []],
  [{ 'opencode.json': '{"mcp":{},"permission":"allow"}' }, ['MCP servers', 'Permission rules']],
  [{ 'app/.opencode/opencode.json': '{"plugin":["x"],"novel":1}' }, ['Plugins', 'The setting novel']],
  [{ '.opencode/plugins/a.ts': '', 'app/.opencode/tool/a.ts': '' }, ['Custom tools', 'Plugins']],
  [
    { 'opencode.json': '{"instructions":["https://example.com/{env:KEY}"]}' },
    ['Settings that read variables or files'],
  ],
  [{ 'opencode.json': '{"model": {file:x}}' }, [expect.stringContaining('could not be read')]],
])('a project with %j needs trust for %j', ([files, expected]) => {
  const home = scratchFolder();
  writeFiles(path.join(home, 'project'), { 'app/a.txt': '', ...files });
  expect(inspectFolder(path.join(home, 'project/app'), { env: { HOME: home } }).map(({ what }) => what)).toEqual(
    expected,
  );
});
