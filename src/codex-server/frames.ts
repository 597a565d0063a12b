// Codex's app-server protocol is JSON-RPC without the `jsonrpc` member.
import type { RequestId } from '../agents/codex/wire.ts';

/** The Codex version whose schema our frames follow. The terminal UI warns about a server that reports an older one. */
export const CODEX_VERSION = '0.177.4';

export const CODES = { unparsable: -32700, refused: -32600, noSuchMethod: -32601, badParams: -32602 } as const;

export type Params = Record<string, unknown>;

export interface Frame {
  id?: RequestId;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { code: number; message: string };
}

/** One end of a connection. Each text that it sends is one frame. */
export interface Transport {
  send(text: string): void;
  close(): void;
}

export interface TransportListener {
  text(text: string): void;
  closed(): void;
}

export class RpcError extends Error {
  readonly code: number;

  constructor(message: string, code: number = CODES.refused) {
    super(message);
    this.code = code;
  }
}

export const emptyPage = { data: [], nextCursor: null };
