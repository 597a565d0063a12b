import { dataPaths } from '../system/paths.ts';

/** The config's parser and schema are slow to load, so only a command that reads the config loads them. */
export const readConfig = async () => (await import('../config/load.ts')).loadConfig(dataPaths());
