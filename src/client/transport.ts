/** The HTTP and WebSocket operations that the client needs. The browser and Node each have an implementation. */
export interface Transport {
  request(url: string, init: RequestParts): Promise<{ status: number; body: Uint8Array }>;
  /** `closed` is called once, also when the connection never opened. */
  connect(url: string, protocols: string[], on: SocketListener): Socket;
}

export interface RequestParts {
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface SocketListener {
  frame(text: string): void;
  closed(): void;
}

export interface Socket {
  send(text: string): void;
  close(): void;
}

/** The transport for browsers, built on the standard `fetch` and `WebSocket`. */
export const webTransport: Transport = {
  async request(url, init) {
    const response = await fetch(url, init as RequestInit);
    return { status: response.status, body: new Uint8Array(await response.arrayBuffer()) };
  },
  connect(url, protocols, on) {
    const socket = new WebSocket(url, protocols);
    socket.onmessage = (event) => on.frame(String(event.data));
    socket.onclose = () => on.closed();
    return socket;
  },
};
