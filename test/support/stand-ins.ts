// For code of systems that the tests do not run on.
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratchFolder } from './scratch.ts';

/** Writes shell scripts that stand in for programs, and returns a PATH that leads to them first. */
export function standIns(folder: string, scripts: Record<string, string>): string {
  const bin = path.join(folder, 'bin');
  fs.mkdirSync(bin, { recursive: true });
  for (const [name, script] of Object.entries(scripts))
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return `${bin}:${path.dirname(process.execPath)}:/usr/bin:/bin`;
}

/** Until the test ends, this process claims to be on `platform`, with a home of its own, which is returned. */
export function pretendToBeOn(platform: NodeJS.Platform, scripts: Record<string, string> = {}): string {
  const home = scratchFolder();
  const real = process.platform;
  vi.stubEnv('HOME', home);
  vi.stubEnv('PATH', standIns(home, scripts));
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', { value: real });
    vi.unstubAllEnvs();
  });
  return home;
}

/** The lines that a stand-in has written to a file in the home. */
export function linesIn(home: string, name: string): string[] {
  const file = path.join(home, name);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}
