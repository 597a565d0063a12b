// Runs inside OpenCode, which loads it as one file: it can import only types from its neighbours.
// It marks each command with its thread's session, so that what it detaches can be ended without the shared server.
import type { OWNER_VARIABLE } from '../../system/owner.ts';

const OWNER: typeof OWNER_VARIABLE = 'AFTERTURN_OWNER';

interface Client {
  session: { get(call: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
}

export default async function markCommands({ client }: { client: Client }) {
  async function rootOf(id: string): Promise<string> {
    const parentId = (await client.session.get({ path: { id } })).data?.parentID;
    return parentId ? rootOf(parentId) : id;
  }

  return {
    async 'shell.env'({ sessionID }: { sessionID?: string }, { env }: { env: Record<string, string> }) {
      // Above all the password, with which a command could answer every thread's approvals.
      for (const name of process.env.AFTERTURN_SERVER_ONLY?.split(',') ?? []) env[name] = '';
      if (sessionID) env[OWNER] = `${process.env[OWNER]}/${await rootOf(sessionID)}`;
    },
  };
}
