import path from 'node:path';

/**
 * The complete environment in which a real Claude runs against the scripted model. Nothing is inherited, so the user's
 * sign-in, settings and model variables cannot reach Claude, and everything that it writes stays in `home`.
 */
export function scriptedEnvironment({ home, modelUrl }: { home: string; modelUrl: string }): Record<string, string> {
  return {
    PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    HOME: home,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    CLAUDE_CONFIG_DIR: path.join(home, '.claude'),
    CLAUDE_CODE_TMPDIR: path.join(home, 'tmp'),
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}
