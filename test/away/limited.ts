/** How Codex's provider refuses when a plan's five hours are used up. */
export const limitReached = (resetsAtSeconds: number) => ({
  error: {
    status: 429,
    message: 'no',
    type: 'usage_limit_reached',
    headers: {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': String(resetsAtSeconds),
    },
  },
});
