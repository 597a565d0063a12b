/** Hands a link to the desktop, or to the program `app`. Returns whether that was started. */
export async function openLink(url: string, app?: string): Promise<boolean> {
  const { env, platform } = process;
  const hasDesktop =
    platform === 'linux' ? env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME : !env.SSH_CONNECTION;
  if (!hasDesktop && !app) return false;
  try {
    const { default: launch } = await import('open');
    const opener = await launch(url, app ? { app: { name: app } } : {});
    opener.on('error', () => {});
    return opener.pid !== undefined;
  } catch {
    return false;
  }
}
