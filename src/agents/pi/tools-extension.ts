// This extension runs inside Pi, as a single file that can import only types from this project. It adds the delegation
// tools. Each call reaches Afterturn as a dialog, so it needs no address and no credential.
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';
import type { NamedTool, ToolResult } from '../../protocol/tools.ts';
import type { TOOL_TITLE } from './frames.ts';

const TITLE: typeof TOOL_TITLE = 'afterturn:tool';

export const offering = (tools: NamedTool[]) => (pi: ExtensionAPI) => {
  for (const { name, fullName, description, inputSchema, annotations } of tools) {
    pi.registerTool({
      name: fullName,
      label: name,
      description,
      parameters: inputSchema,
      annotations,
      async execute(_id, input, signal, _onUpdate, { ui }) {
        const answer = await ui.input(TITLE, JSON.stringify({ name, input }), { signal });
        const { text, isError }: ToolResult = answer ? JSON.parse(answer) : { text: 'Stopped.', isError: true };
        if (isError) throw new Error(text);
        return { content: [{ type: 'text', text }], details: {} };
      },
    });
  }
};
