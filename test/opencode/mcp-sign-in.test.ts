import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { mcpThatNeedsSignIn } from '../support/mcp-sign-in.ts';
import { opencodeEnvironment } from '../support/opencode.ts';

test('an MCP server that needs a sign-in is named', async () => {
  const mcp = { docs: { type: 'remote', url: await mcpThatNeedsSignIn() } };
  const host = await startHost({}, { setUp: (place) => opencodeEnvironment(place, { mcp }) });
  const thread = await host.thread({ agent: 'opencode' });
  await thread.send('##go');
  const { turns } = await thread.ended(1);
  expect(turns[0].items).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('"docs" needs a sign-in') }),
  );
});
