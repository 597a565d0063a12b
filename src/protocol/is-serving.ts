// These are apart from the schemas, so that clients load no validator.
import type { ThreadSummary } from './records.ts';
import type { DevServer } from './serving.ts';

export const isUp = (devServer?: DevServer) => devServer?.status === 'starting' || devServer?.status === 'running';

/** Whether the agent or Run has started a server. A terminal's programs do not count, because no Stop ends them. */
export const isServing = ({ hostsServer, devServer }: ThreadSummary) => !!hostsServer || isUp(devServer);
