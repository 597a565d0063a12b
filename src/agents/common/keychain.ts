/**
 * Returns extra sign-in advice if Afterturn was started over SSH on macOS. The Keychain is locked for the SSH login and
 * every process that it starts, so signing in again at the Mac's screen would not help.
 */
export function keychainAdvice(): string {
  if (process.platform !== 'darwin' || !(process.env.SSH_CONNECTION || process.env.SSH_TTY)) return '';
  return (
    ' If you are signed in already: Afterturn was started over SSH, where macOS keeps the Keychain locked.' +
    " Log in at that Mac's screen, and run `afterturn service install` and then `afterturn daemon stop` there." +
    ' From then on it starts in that session, also when you connect over SSH.'
  );
}
