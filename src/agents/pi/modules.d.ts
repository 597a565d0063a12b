declare module '*.ts?raw' {
  const source: string;
  export default source;
}

/** The part of Pi's extension API that our extensions use. Pi supplies the module at run time. */
declare module '@earendil-works/pi-coding-agent' {
  interface ExtensionContext {
    cwd: string;
    signal?: AbortSignal;
    ui: { input(title: string, placeholder: string, options: { signal?: AbortSignal }): Promise<string | undefined> };
  }
  export interface ExtensionAPI {
    getAllTools(): { name: string; annotations?: { readOnlyHint?: boolean } }[];
    getCommands(): { source: string; sourceInfo: { path: string } }[];
    registerTool(tool: {
      name: string;
      label: string;
      description: string;
      parameters: object;
      annotations: object;
      execute(
        id: string,
        input: object,
        signal: AbortSignal | undefined,
        onUpdate: unknown,
        context: ExtensionContext,
      ): Promise<object>;
    }): void;
    on(
      event: 'tool_call',
      handler: (
        call: { toolCallId: string; toolName: string; input: Record<string, unknown> },
        context: ExtensionContext,
      ) => Promise<{ block: true; reason?: string } | undefined>,
    ): void;
  }
  type CreateTool = (
    cwd: string,
    options: { operations: object },
  ) => { execute(id: string, input: object): Promise<unknown> };
  export const createEditTool: CreateTool;
  export const createLsTool: CreateTool;
  export function getDocsPath(): string;
  export const createWriteTool: CreateTool;
  export function generateUnifiedPatch(path: string, before: string, after: string): string;
}
