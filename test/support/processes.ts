import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

/** Processes whose HOME is `home` or lies inside it, as a demo's does. */
export function processesOfHome(home: string): { pid: number; command: string }[] {
  const isOurs = (words: string[]) => words.some((word) => `${word}/`.startsWith(`HOME=${home}/`));
  if (process.platform !== 'linux') {
    const lines = execFileSync('ps', ['-xwwE', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 1 << 28 }).split(
      '\n',
    );
    return lines
      .filter((line) => isOurs(line.split(' ')))
      .map((line) => ({ pid: Number.parseInt(line, 10), command: line.replace(/^\s*\d+ /, '') }));
  }
  return fs
    .readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && isOurs(wordsOf(name, 'environ')))
    .map((name) => ({ pid: Number(name), command: wordsOf(name, 'cmdline').join(' ').trim() }));
}

function wordsOf(pid: string, file: string): string[] {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
  } catch {
    return [];
  }
}
