import type { Command } from 'commander';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { McpServer, ThreadTools } from '../../protocol/thread-tools.ts';

import { add, addGroup } from '../grammar.ts';
import { type Named, namedThread } from '../ids.ts';
import { agreedEndings, endingLines, STOP_FLAG, type StopOption } from '../in-the-way.ts';
import { openLink } from '../open-link.ts';
import { oneLine } from '../text/clean.ts';
import { counted, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

type Options = JsonOption & TrustOptions;

const STATES: Record<McpServer['state'], string> = {
  connected: paint.green('connected'),
  starting: 'starting',
  failed: paint.red('failed'),
  needs_sign_in: paint.yellow('needs sign-in'),
  disconnected: paint.yellow('disconnected'),
  disabled: paint.dim('disabled'),
};

export function define(program: Command): void {
  const group = addGroup(program, 'tools', "list a thread's MCP servers and skills, reconnect or sign in");
  const commands = [
    add(group, 'list <thread>', 'list the MCP servers with their state, and the skills', list, { isDefault: true }),
    add(group, 'reconnect <thread> <server>', 'connect to an MCP server again', reconnect),
    add(group, 'sign-in <thread> <server>', 'sign in to an MCP server', signIn).option(
      '--redirect-url <url>',
      'finish the sign-in with the address on which the browser ended',
    ),
    add(program, 'restart <thread>', 'restart the agent with its context, to pick up changes', restart).option(
      ...STOP_FLAG,
    ),
  ];
  for (const command of commands) command.option('--trust', 'trust the folder without asking');
}

function trusting<Result>({ client, summary }: Named, options: Options, action: () => Promise<Result>) {
  return withTrust(client, summary, options, action);
}

async function list(name: string, options: Options) {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const tools = await trusting(named, options, () => client.call('getThreadTools', { threadId }));
  report(options, tools, await serverLines(tools), '', await skillLines(tools), tools.problems.map(oneLine));
}

async function serverLines({ servers }: ThreadTools): Promise<string[]> {
  if (!servers?.length) return [servers ? 'No MCP servers.' : 'This agent does not report its MCP servers.'];
  const rows = servers.map(({ name, state, toolCount, error }) => [
    oneLine(name),
    STATES[state],
    oneLine(error ?? (toolCount === undefined ? '' : counted(toolCount, 'tool'))),
  ]);
  return table(rows, ['MCP SERVER', 'STATE', 'ABOUT']);
}

async function skillLines({ skills }: ThreadTools): Promise<string[]> {
  if (!skills?.length) return [skills ? 'No skills.' : 'This agent does not report its skills.'];
  return table(
    skills.map(({ name, description }) => [oneLine(name), excerpt(description, 200)]),
    ['SKILL', 'ABOUT'],
  );
}

async function reconnect(name: string, server: string, options: Options) {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const tools = await trusting(named, options, () => client.call('reconnectMcpServer', { threadId, server }));
  const { state = 'disconnected', error } = tools.servers?.find((each) => each.name === server) ?? {};
  if (state !== 'connected' && state !== 'starting')
    throw new AfterturnError(
      'agent_unavailable',
      `"${server}" is not connected: ${error ?? state.replaceAll('_', ' ')}`,
    );
  report(options, tools, `${oneLine(server)}: ${STATES[state]}`);
}

async function signIn(name: string, server: string, { redirectUrl, ...options }: Options & { redirectUrl?: string }) {
  const named = await namedThread(name);
  const { client, threadId } = named;
  if (redirectUrl !== undefined) {
    const finish = () => client.call('finishMcpSignIn', { threadId, server, redirectUrl });
    const tools = await trusting(named, options, finish);
    return report(options, tools, await serverLines(tools));
  }
  const started = await trusting(named, options, () => client.call('startMcpSignIn', { threadId, server }));
  if (!started.url) return report(options, started, 'Signed in.');
  if (!options.json) await openLink(started.url);
  const when = started.needsRedirectUrl
    ? 'The browser then ends on an error page. Copy its address'
    : 'If the browser ends on a page that it cannot load, copy its address';
  const next = `${when}, and run this command again with --redirect-url 'ADDRESS'.`;
  report(options, started, 'Sign in on this page:', started.url, next);
}

async function restart(name: string, options: Options & StopOption) {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const shown = await trusting(named, options, () => client.call('restartAgent', { threadId })).then(
    () => [],
    async (error) => {
      if (!hasCode(error, 'session_busy')) throw error;
      const endings = await agreedEndings(named, options, error);
      await client.call('restartAgent', { threadId, shown: endings });
      return endings;
    },
  );
  const { heldMessages } = await client.call('getThread', { threadId, turns: 1, items: 1 });
  const resume = `\`afterturn queue resume ${shortId(threadId)}\``;
  const held = heldMessages ? [`${counted(heldMessages, 'message')} paused. Continue with ${resume}.`] : [];
  const ended = shown.length ? ['This has ended:', ...endingLines(shown)] : [];
  report(options, { ended: shown, heldMessages }, 'Restarted the agent.', ended, held);
}
