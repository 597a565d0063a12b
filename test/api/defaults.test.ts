import path from 'node:path';
import { expect, test } from 'vitest';
import { claudeAcp, gemini, writeFile } from '../acp/rigs.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';

const ownSettings = ({ home }) =>
  void writeFile(path.join(home, '.claude/settings.json'), {
    model: 'sonnet',
    permissions: { defaultMode: 'acceptEdits' },
  });

const RIGS = {
  Claude: { agent: 'claude', chosen: { model: 'sonnet', effort: 'low', mode: 'plan' } },
  'Claude with settings': { agent: 'claude', setUp: ownSettings, chosen: { model: 'opus', mode: 'plan' } },
  Codex: { agent: 'codex', setUp: codexEnvironment, chosen: { model: 'other', effort: 'high', mode: 'full-access' } },
  OpenCode: {
    agent: 'opencode',
    setUp: (place) => opencodeEnvironment(place, { model: undefined }),
    chosen: { model: 'scripted/m1', mode: 'plan' },
  },
  'OpenCode with a model': {
    agent: 'opencode',
    setUp: (place) => opencodeEnvironment(place, { model: 'scripted/m2' }),
    chosen: { effort: 'high' },
  },
  Pi: { agent: 'pi', setUp: piEnvironment, chosen: { model: 'scripted/m2', effort: 'high', mode: 'full-access' } },
  Gemini: { ...gemini, chosen: { model: 'gemini-2.5-flash', mode: 'yolo' } },
  'Claude through ACP': { ...claudeAcp(1), chosen: { model: 'sonnet', mode: 'plan' } },
};

test.for(Object.keys(RIGS))(
  '%s goes back to the defaults that its catalog names, also in a resumed session',
  async (name) => {
    const { agent, chosen, ...rig } = RIGS[name];
    const host = await startHost({}, rig);
    const { defaults } = await host.client.call('getCatalog', { agent, cwd: host.cwd });
    expect(defaults).toMatchObject({ model: expect.any(String), mode: expect.any(String) });
    expect(defaults).not.toMatchObject({ model: chosen.model ?? '' });
    const thread = await host.thread({ agent, ...chosen });
    await thread.send('##one');
    await thread.ended(1);
    await thread.call('stop', { scope: 'all' });
    await thread.idle();

    await thread.call('updateThread', { model: null, effort: null, mode: null });
    await thread.send('##two');
    const { settings, resolved } = await thread.ended(2);
    expect([settings, resolved]).toEqual([{}, defaults]);
    const { body } = await host.model.requested('two');
    if (body.model && defaults.model !== 'default') expect(body.model).toContain(defaults.model.split('/').at(-1));
  },
);
