import { execFileSync } from 'node:child_process';

/** The tests drive the built product. */
export default function build() {
  // `npm test` has built everything; a run of the browser tests alone needs the app too.
  const web = process.argv.some((argument) => argument.includes('test/web')) ? ['web'] : [];
  execFileSync(process.execPath, ['scripts/build.js', 'node', ...web], { stdio: 'inherit' });
}
