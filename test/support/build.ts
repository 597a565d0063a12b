import { execFileSync } from 'node:child_process';

/** The tests drive the built product. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.js', 'node'], { stdio: 'inherit' });
}
