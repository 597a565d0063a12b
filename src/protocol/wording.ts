// Words the text that the web app shares with the command line and the daemon, which speak English. The web app's
// build puts its own `t` in the place of this one. Only plain placeholders work here, so that Node loads no parser.

export function t(message: string, values: Record<string, string | number> = {}): string {
  return message.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}
