// The bundler defines these constants, and puts every entry point and chunk in one folder.
import { fileURLToPath } from 'node:url';

declare const __VERSION__: string;
declare const __BUILD_ID__: string;

export const VERSION = __VERSION__;
/** This id changes whenever the runner's code changes. */
export const BUILD_ID = __BUILD_ID__;

/** Node flags for a process that only forwards text. They make V8 collect the garbage instead of growing the heap. */
export const SMALL_HEAP = ['--max-semi-space-size=2', '--heap-growing-percent=20'];

export function builtFile(
  name: 'afterturn.js' | 'commands.json' | 'daemon.js' | 'importer.js' | 'runner.js' | 'terminal.js' | 'web',
): string {
  return fileURLToPath(new URL(name, import.meta.url));
}
