// One `tailscale serve` in the foreground, whose setting Tailscale drops when that process ends.
// A lasting setting (`--bg`) would send a phone's token to whoever takes our port while the daemon is down. A Unix socket
// as the target would not, but Tailscale allows one only to root.
import { type ChildProcess, spawn } from 'node:child_process';
import type { AddressInfo, Server } from 'node:net';
import { homedir } from 'node:os';
import type { AfterturnError } from '../../protocol/errors.ts';
import { lastChars } from '../../protocol/text.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { CLI_ENVIRONMENT, MAX_WAIT_MS, refusal, refusalFor } from './program.ts';

const MAX_OUTPUT_CHARS = 2000;
/** Ends the command's process group when stdin closes, which happens whenever the daemon ends, even in a crash. */
const UNTIL_STDIN_CLOSES = 'exec 4<&0; (read _ <&4; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 4<&-';
/** When Tailscale prints this, it is waiting for someone to visit an address. */
const ASKS_FOR_CONSENT = /https:\/\/login\.tailscale\.com\/\S+\s/;

/** Node has no public way to hand a listening socket to a program that is not Node. */
const descriptorOf = (server: Server) => (server as { _handle?: { fd?: number } })._handle?.fd ?? 'ignore';

export class Serve {
  readonly target: string;
  readonly ready: Promise<void>;
  /** Resolves with the reason why the process ended. */
  readonly ended: Promise<AfterturnError>;
  readonly #child: ChildProcess;

  constructor(program: string, port: number, server: Server) {
    this.target = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const args = ['serve', `--https=${port}`, this.target];
    const options = { cwd: homedir(), env: { ...process.env, ...CLI_ENVIRONMENT }, windowsHide: true };
    // Windows ends a child with its parent. Elsewhere the child also holds our listening socket, so that the port stays
    // taken for as long as Tailscale forwards to it.
    const child =
      process.platform === 'win32'
        ? spawn(program, args, options)
        : spawn('/bin/sh', ['-c', UNTIL_STDIN_CLOSES, 'sh', program, ...args], {
            ...options,
            detached: true,
            stdio: ['pipe', 'pipe', 'pipe', descriptorOf(server)],
          });
    this.#child = child;
    let [said, complaint] = ['', ''];
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      complaint = lastChars(complaint + text, MAX_OUTPUT_CHARS);
    });
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      said = lastChars(said + text, MAX_OUTPUT_CHARS);
    });
    const failure = (silent: string) => {
      const words = complaint || (said.includes(this.target) ? '' : said);
      return words.trim() ? refusalFor(words) : refusal(silent);
    };
    this.ended = new Promise((resolve) => {
      child.on('error', ({ message }) => resolve(refusal(`Tailscale could not be started (${message}).`)));
      child.on('close', () => resolve(failure('Tailscale Serve has ended.')));
    });
    this.ready = new Promise((resolve, reject) => {
      const late = () => reject(failure(`Tailscale Serve did not start within ${MAX_WAIT_MS / 1000} s. Try again.`));
      setTimeout(late, MAX_WAIT_MS).unref();
      void this.ended.then(reject);
      child.stdout?.on('data', () => {
        // It prints the target once the setting is in force.
        if (said.includes(this.target)) resolve();
        else if (ASKS_FOR_CONSENT.test(said)) reject(refusalFor(`${said.trim()}\nThen try again.`));
      });
    });
  }

  async end(): Promise<void> {
    this.#child.stdin?.destroy();
    this.#child.kill();
    await settlesWithin(systemClock, MAX_WAIT_MS, this.ended);
  }
}
