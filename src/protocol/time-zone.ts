/** Returns the local time zone's name for the daemon. Intl gives no usable name if `TZ` is an offset or empty. */
export function runtimeTimeZone(): string {
  const named = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (named && !/^(Etc\/Unknown$|(GMT)?[+-])/.test(named)) return named;
  const hoursWest = Math.round(new Date().getTimezoneOffset() / 60);
  return hoursWest ? `Etc/GMT${hoursWest > 0 ? '+' : ''}${hoursWest}` : 'UTC';
}

/** Formats a time with its zone, for a reader who may be elsewhere: "2030-01-31 09:00 (Europe/Berlin)". */
export function zonedTime(time: number, timeZone = 'UTC'): string {
  return `${new Date(time).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short', timeZone })} (${timeZone})`;
}
