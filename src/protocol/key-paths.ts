// Paths to the values in a settings file, and what the app may see and change there.

/** Keys and list positions, from the top of the file. */
export type KeyPath = readonly (string | number)[];

/** Stands for a secret in the values that are sent to clients. */
export const HIDDEN = '<hidden>';

/** The position that adds an item to the end of a list. */
export const APPEND = -1;

export type SettingsFile = 'config' | 'project';

/**
 * What a paired device may change, with all that lies below it. `*` is any one key. A key that is not listed here is
 * refused, so a new key is safe until someone decides that it neither runs a program nor grants access or permission.
 */
const OPEN_TO_PAIRED: Record<SettingsFile, string[]> = {
  config: [
    'defaultAgent',
    'idleReleaseMinutes',
    'maxLiveAgents',
    'daemonWaitMinutes',
    'keepAwake',
    'snapshotTimeoutSeconds',
    'pullRequestPollSeconds',
    'unattended',
    'prompts',
    'agents.*.label',
    'agents.*.model',
    'agents.*.effort',
    'projects.*.agent',
    'projects.*.agents.*.model',
    'projects.*.agents.*.effort',
  ],
  project: ['prompts'],
};

/** Whether the path is the pattern's, or lies below it. */
export function isUnder(pattern: string, path: KeyPath): boolean {
  const keys = pattern.split('.');
  return keys.length <= path.length && keys.every((key, index) => key === '*' || key === path[index]);
}

export function isOpenToPaired(file: SettingsFile, path: KeyPath): boolean {
  return OPEN_TO_PAIRED[file].some((pattern) => isUnder(pattern, path));
}

export function valueAt(values: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (holder, key) => (holder instanceof Object && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined),
    values,
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return value instanceof Object && !Array.isArray(value);
}
