/** Splits `/name rest` into its parts, without checking that the agent has such a command. */
export function slashCommandIn(text: string): { name: string; rest: string } | undefined {
  const name = text.match(/^\/(\S+)/)?.[1];
  return name ? { name, rest: text.slice(name.length + 1).trim() } : undefined;
}
