/** If the text starts with `/name`, returns the rest. Chinese is written without a space after the name. */
export function textAfter(name: string, text: string): string | undefined {
  return new RegExp(`^/${name}(?![!-~])(.*)`, 's').exec(text)?.[1]?.trim();
}
