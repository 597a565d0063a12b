import { type LocalAddress, localAddressOf } from '../../protocol/preview.ts';

export const addressText = ({ port, path }: LocalAddress) => `localhost:${port}${path}`;

/** Reads what the user typed: a URL with or without its scheme, a port, or a path on the current port. */
export function typedAddress(typed: string, currentPort?: number): LocalAddress | undefined {
  const text = typed.trim();
  if (text.startsWith('/')) return currentPort ? localAddressOf(`http://localhost:${currentPort}${text}`) : undefined;
  if (/^:?\d+($|[/?#])/.test(text)) return localAddressOf(`http://localhost:${text.replace(/^:/, '')}`);
  return localAddressOf(/^\w+:\/\//.test(text) ? text : `http://${text}`);
}
