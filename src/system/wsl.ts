import { release } from 'node:os';

/** Both signs are checked, because a service does not get the variable and a custom kernel can have any name. */
export const isWsl = () =>
  process.platform === 'linux' && (!!process.env.WSL_DISTRO_NAME || /microsoft/i.test(release()));
