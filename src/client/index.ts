// This is the package's public entry point.
export type * from '../protocol/agents.ts';
export type { Change } from '../protocol/changes.ts';
export { AfterturnError, type ErrorCode } from '../protocol/errors.ts';
export type { ListFrame, ThreadFrame } from '../protocol/live.ts';
export type { Output } from '../protocol/outputs.ts';
export type * from '../protocol/records.ts';
export type { Device, Machine } from '../protocol/remote.ts';
export type { CallName } from '../protocol/routes.ts';
export { type Args, type CallOptions, Client, type ClientOptions } from './client.ts';
export { type FollowedList, ListFollower } from './list-follower.ts';
export { connect, findDaemon } from './local.ts';
export { nodeTransport } from './node-transport.ts';
export { TerminalLink, type TerminalListener } from './terminal-link.ts';
export { type FollowedThread, ThreadFollower } from './thread-follower.ts';
export type { ThreadView } from './thread-view.ts';
export { type Transport, webTransport } from './transport.ts';
