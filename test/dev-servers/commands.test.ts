import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { isPlainlyServing, likeness, withPortFlag } from '../../src/daemon/dev-servers/commands.ts';
import { fromLsof, heldBy, listListeners, loopbackAddress } from '../../src/system/listeners.ts';

test.each([
  'npm run dev',
  'pnpm start',
  'yarn dev --host',
  'npx vite',
  'npx -y vite@latest --port 3000',
  './node_modules/.bin/vite --host 0.0.0.0',
  'npx vite --config web/vite.config.ts',
  'npm --prefix web run dev',
  'pnpm --filter web dev',
  'node node_modules/vite/bin/vite.js --port $PORT',
  'cd web && PORT=3000 npm run dev 2>&1 | tee log',
  'npm run dev > /tmp/dev.log 2>&1',
  'python3 -m http.server 8000',
  'uv run uvicorn app:app --reload',
  'python manage.py runserver',
  'bundle exec rails s',
  'node app.js',
  'PORT=4000 node app.js',
])('`%s` is a dev server once it listens', (command) => {
  expect(isPlainlyServing(command, [], ['node app.js'])).toBe(true);
});

test.each([
  ['npm test'],
  ['npm run test:dev'],
  ['npm run dev:test'],
  ['npx vitest --api'],
  ['npx vite build'],
  ['npx vite --mode staging build'],
  ['node server.js'],
  ['node serve.js'],
  ['node test/serve.test.js'],
  ['node app.js --test'],
  ['npm run dev & npm run e2e'],
  ['npm run dev && npm test'],
  ['timeout 20 npm run dev'],
  ['echo "npm run dev"'],
  ['npm run dev | head -5'],
  ['start-server-and-test "npm run dev" 3000 e2e'],
  ['npm start', 'node /app/node_modules/.bin/playwright test'],
  ['npm start', 'node --test'],
  ['npm run e2e && npm run dev', 'node e2e.js'],
])('`%s` is not', (command, process = '') => {
  expect(isPlainlyServing(command, [process], ['node app.js'])).toBe(false);
});

test('a chain of commands serves once its last step listens', () => {
  expect(isPlainlyServing('npm run build && npm run preview', ['npm run preview', 'node x/vite preview'], [])).toBe(
    true,
  );
});

test('a process is traced to the command that started it', () => {
  const starts = (command: string, process: string) => likeness(command, process) > 0;
  expect(starts('node -e "a(\'b\')"', `bash -c source x && eval 'node -e "a('"'"'b'"'"')"' < /dev/null`)).toBe(true);
  expect(starts('cd web && npx vite --port $PORT', 'npm exec vite --port 3')).toBe(true);
  expect(starts('PORT=1 node serve.js', 'node serve.js')).toBe(true);
  expect(starts('npm run dev', 'npm run dev:test')).toBe(false);
});

test.each([
  ['npm run dev', 'vite', 'npm run dev -- --port 7'],
  ['npm run dev -- --open', 'tsc && vite --host', 'npm run dev -- --open --port 7'],
  ['pnpm dev', 'astro dev', 'pnpm dev --port 7'],
  ['npx vite', '', 'npx vite --port 7'],
  ['npm run dev', 'vite --port 3000'],
  ['npm run dev', 'vite build --watch'],
  ['npm run dev', 'next dev'],
  ['npm run dev', 'concurrently vite "tsc -w"'],
  ['npm run dev | tee log', 'vite'],
])('`%s` with the script `%s` gets a port flag only if it needs one', (command, dev, expected = command) => {
  expect(withPortFlag(command, { dev }, 7)).toBe(expected);
});

test.skipIf(process.platform === 'win32')("the system's table shows which process listens, and where", async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const own = await heldBy(process.pid, await listListeners());
  server.close();
  expect(own).toContainEqual(expect.objectContaining({ host: '127.0.0.1', port }));
});

test("a port is reached only at an address where no other process's socket would get the connection", () => {
  const all = fromLsof(
    'p1\nf5\ntIPv4\nn*:80\nf6\ntIPv4\nn*:81\np2\nf5\ntIPv4\nn127.0.0.1:80\nf6\ntIPv4\nn10.0.0.1:82\n',
  );
  const of = (pid: number) => [80, 81, 82].map((port) => loopbackAddress(all, port, (one) => one.pid === pid));
  expect(of(1)).toEqual([undefined, '127.0.0.1', undefined]);
  expect(of(2)).toEqual(['127.0.0.1', undefined, undefined]);
});
