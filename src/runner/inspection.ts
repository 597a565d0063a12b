// Carries out the daemon's requests about one running agent's MCP servers and skills. Every answer is rebuilt here from
// named fields, cut to size and cleared of secrets, whatever the adapter returned.
import type { Inspector } from '../agents/adapter.ts';
import { withoutSecrets } from '../agents/mcp-secrets.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { firstChars } from '../protocol/text.ts';
import type { Inspection, InspectionResult, McpSignIn, ThreadTools } from '../protocol/thread-tools.ts';
import { TOOL_SERVER } from '../protocol/tools.ts';

const MAX_TEXT_CHARS = 1000;
const REDIRECT_TIMEOUT_MS = 30_000;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])$/;

/** The latest sign-in page of each server, for each agent process. */
const signInPages = new WeakMap<Inspector, Map<string, URL>>();

export async function inspect(inspector: Inspector | undefined, asked: Inspection): Promise<InspectionResult> {
  if (asked.action === 'ready') return {};
  if (!inspector) throw new AfterturnError('session_busy', 'The agent is starting again. Try again in a moment.');
  let secrets: string[] = [];
  const safe = (text: string) => firstChars(withoutSecrets(text, secrets), MAX_TEXT_CHARS);
  const list = async () => shown(await inspector.list(), safe);
  try {
    secrets = await inspector.secrets();
    if (asked.action === 'list') return await list();
    const { server } = asked;
    requireServer(await list(), server);
    if (asked.action === 'signIn') return await signIn(inspector, server);
    if (asked.action === 'finishSignIn') await finishSignIn(inspector, server, asked.redirectUrl);
    else {
      const refusal = await inspector.reconnect(server).then(() => undefined, messageOf);
      const tools = await list();
      // If the server is still down, the list says so, and why.
      if (refusal && tools.servers?.find(({ name }) => name === server)?.state === 'connected')
        throw new Error(refusal);
      return tools;
    }
    return await list();
  } catch (error) {
    throw error instanceof AfterturnError ? error : new AfterturnError('agent_unavailable', safe(messageOf(error)));
  }
}

function shown({ servers, skills, problems }: ThreadTools, safe: (text: string) => string): ThreadTools {
  const sorted = <Named extends { name: string }>(all: Named[]) =>
    all.toSorted((a, b) => a.name.localeCompare(b.name, 'en')).slice(0, LIMITS.listedTools);
  return {
    servers:
      servers &&
      sorted(servers.filter(({ name }) => name !== TOOL_SERVER)).map(({ name, state, error, toolCount, source }) => ({
        name,
        state,
        error: error && state !== 'connected' ? safe(error) : undefined,
        toolCount,
        source,
      })),
    skills:
      skills &&
      sorted(skills).map(({ name, description, source }) => ({
        name,
        description: firstChars(description ?? '', MAX_TEXT_CHARS),
        source,
      })),
    problems: problems.slice(0, LIMITS.listedTools).map(safe),
  };
}

function requireServer({ servers = [] }: ThreadTools, wanted: string): void {
  const server = servers.find(({ name }) => name === wanted);
  if (server?.state === 'disabled')
    throw new AfterturnError(
      'unsupported',
      `"${wanted}" is turned off in the agent's configuration. Turn it on there.`,
    );
  if (server) return;
  const choices = servers.length ? `Choose one of: ${servers.map(({ name }) => name).join(', ')}.` : 'It has none.';
  throw new AfterturnError('not_found', `This thread's agent has no MCP server "${wanted}". ${choices}`);
}

async function signIn(inspector: Inspector, server: string): Promise<McpSignIn> {
  const { url, needsRedirectUrl } = await inspector.signIn(server);
  if (!url) return {};
  // The server chooses this address, and the page makes it a link.
  if (!/^https?:\/\//i.test(url)) throw new Error(`The sign-in address of "${server}" is not a web page.`);
  const page = new URL(url);
  signInPages.set(inspector, (signInPages.get(inspector) ?? new Map()).set(server, page));
  return { url: page.href, needsRedirectUrl };
}

/** A browser on another device cannot reach the agent's listener on loopback, so the user pastes where it was sent. */
async function finishSignIn(inspector: Inspector, server: string, pasted: string): Promise<void> {
  const page = signInPages.get(inspector)?.get(server);
  if (!page) throw new AfterturnError('already_closed', `No sign-in to "${server}" is under way. Start it again.`);
  const given = URL.canParse(pasted) ? new URL(pasted) : undefined;
  if (!given?.searchParams.has('code') || given.searchParams.get('state') !== page.searchParams.get('state')) {
    const advice = 'Copy the whole address of the page on which the browser ended. It has `code=` in it.';
    throw new AfterturnError('invalid_input', `That address is not from this sign-in. ${advice}`);
  }
  if (inspector.finishSignIn) await inspector.finishSignIn(server, given);
  else await redirectToAgent(page, given);
  signInPages.get(inspector)?.delete(server);
}

/** Only the query comes from the user. The request goes to the listener that the agent itself named. */
async function redirectToAgent(page: URL, { search }: URL): Promise<void> {
  const listener = Object.assign(new URL(page.searchParams.get('redirect_uri') ?? ''), { search });
  if (!LOOPBACK.test(listener.hostname)) throw new Error(`The agent expects the browser at ${listener.origin}.`);
  const response = await fetch(listener, {
    redirect: 'manual',
    signal: AbortSignal.timeout(REDIRECT_TIMEOUT_MS),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (!response || response.status >= 400) throw new Error('The agent did not accept the sign-in. Start it again.');
}
