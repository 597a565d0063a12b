import { release } from 'node:os';

/** A service does not get the variable, and a kernel of the user's own can have any name. */
export const isWsl = () =>
  process.platform === 'linux' && (!!process.env.WSL_DISTRO_NAME || /microsoft/i.test(release()));
