import type { Program } from '../discovery.ts';

export const PROGRAM: Program = { name: 'opencode', install: 'npm install -g opencode-ai', oldest: '1.19.0' };

/** The mode (in OpenCode's terms, a primary agent) that our plugin adds. */
export const ASK_MODE = 'ask-first';

export const SIGN_IN = 'Run `opencode auth login`, or give it an API key in "env" in the config.';

/** Starts each line that our plugin writes to the server's stdout. */
export const CALL_PREFIX = 'afterturn:tool ';

/** A frame without `call` cancels the call that has the same id. */
export interface PluginFrame {
  id: number;
  call?: { sessionId: string; name: string; input: Record<string, unknown> };
}

/** OpenCode stores every session, so one for a side question gets this title. Import skips it until it is deleted. */
export const THROWAWAY_TITLE = 'Afterturn side question (temporary)';
