import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf } from '../../src/agents/folder-contents.ts';
import { writeFiles } from '../support/agent-checks.ts';
import { scratchFolder } from '../support/scratch.ts';

const FILES = {
  'a.sh': '. "$(dirname "$0")/lib/b.sh"\n',
  'lib/b.sh': '',
  'my tools/c.py': 'import helper\n',
  'my tools/helper.py': '',
  'server.js': "import './lib/d.js';\n",
  'lib/d.js': '',
  'package.json': '{"scripts": {"lint": "node lib/d.js", "other": "./a.sh"}}',
  Makefile: [
    '.PHONY: serve check lint',
    'serve:\n\tnode server.js',
    'check: lint\n\t@make lint',
    'lint:\n\n\t@sh lib/b.sh',
    'every: $(SOME)',
  ].join('\n'),
  'out.log': '',
};

test.for([
  [{ command: 'FOO=1 ./a.sh' }, ['a.sh', 'lib/b.sh']],
  [{ command: 'true && "$(git rev-parse --show-toplevel)/lib/b.sh" out.log' }, ['lib/b.sh']],
  [{ command: 'uv run --quiet "$CLAUDE_PROJECT_DIR/my tools/c.py"' }, ['my tools/c.py', 'my tools/helper.py']],
  [{ command: 'bash -c "cd lib && sh b.sh"' }, ['lib/b.sh']],
  [{ command: 'node', args: ['server.js', 'out.log'] }, ['server.js', 'lib/d.js']],
  [{ command: ['node', 'lib/d.js'] }, ['lib/d.js']],
  [{ command: 'npm run lint; make check' }, ['package.json', 'Makefile', 'lib/b.sh', 'lib/d.js']],
  [{ command: 'make -j 4' }, ['Makefile', 'server.js', 'lib/d.js']],
  [{ command: 'make every' }, ['Makefile', 'server.js', 'lib/b.sh', 'lib/d.js']],
  [{ command: 'eslint server.js; python -m black "my tools/c.py"; node -v > out.log; touch ./out.log' }, []],
])('%j runs %j', ([value, expected]) => {
  const cwd = scratchFolder();
  writeFiles(cwd, FILES);
  const [, ...scripts] = contentsOf([{ path: path.join(cwd, '.claude/settings.json'), what: 'Hook', value }], cwd);
  // Where case does not count, `makefile` is a second name of `Makefile`.
  const real = fs.realpathSync.native;
  const names = new Set(scripts.map((script) => path.relative(real(cwd), real(script.path))));
  expect([...names]).toEqual(expected.map((name) => path.normalize(name)));
});
