import type { Program } from '../discovery.ts';

export const PROGRAM: Program = { name: 'opencode', install: 'npm install -g opencode-ai', oldest: '1.19.0' };

export const SIGN_IN = 'Run `opencode auth login`, or give it an API key in "env" in the config.';
