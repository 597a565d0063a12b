// Finds the calls of `t` and `tx` in a source file.
import { folderOf, folderSources, isMessageCall, type Node, textOf, walk } from './syntax.ts';

export interface Message {
  folder: string;
  /** The first argument. */
  node: Node;
  /** It is undefined if the argument is not a literal. */
  english?: string;
  /** The message's key in its folder's catalogs. */
  key: string;
  hasTags: boolean;
  /** The names of the values that the call passes, unless that cannot be told from the source. */
  given?: string[];
}

export function messagesIn(file: string, code: string): Message[] {
  const messages: Message[] = [];
  walk(file, code, (call) => {
    if (!isMessageCall(call)) return;
    const [node = call, values] = call.arguments as Node[];
    const properties: Node[] | undefined = values ? values.properties : [];
    const context = textOf(properties?.find(({ key }) => key?.name === 'context')?.value);
    const english = textOf(node);
    messages.push({
      folder: folderOf(file),
      node,
      english,
      key: context ? `${english} @${context}` : (english ?? ''),
      hasTags: call.callee.name === 'tx',
      given: properties?.every(({ key }) => key?.name) ? properties.map(({ key }) => key.name) : undefined,
    });
  });
  return messages.sort((one, other) => one.node.start - other.node.start);
}

export const folderMessages = (folder: string) =>
  folderSources(folder).flatMap(({ file, code }) => messagesIn(file, code));
