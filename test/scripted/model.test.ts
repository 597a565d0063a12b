import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../src/scripted/model.ts';
import { after, dropped, fail, gate, reply, say, shell, think, use } from '../../src/scripted/steps.ts';

async function start(plays, options) {
  const model = await startScriptedModel(plays, options);
  onTestFinished(() => model.close());
  const post = (content, extra) =>
    fetch(`${model.url}/v1/messages?beta=true`, {
      method: 'POST',
      body: JSON.stringify({ model: 'm', tools: [{}], messages: [{ role: 'user', content }], ...extra }),
    });
  const ask = async (content, extra) => (await (await post(content, extra)).json()).content;
  return { model, post, ask };
}

test('the last marker picks the play, and a tool result continues it', async () => {
  const { model, ask } = await start({ go: [reply(think('hm'), say('a', 'b'), use(shell('ls')))] });
  const [thought, text, call] = await ask('##old then ##go');
  expect([thought.thinking, text.text, call.name, call.input.command]).toEqual(['hm', 'ab', 'Bash', 'ls']);
  const result = { type: 'tool_result', tool_use_id: call.id, content: 'no', is_error: true };
  expect(await ask([result])).toEqual([{ type: 'text', text: 'go-1' }]);
  expect((await model.requested('go', 2)).results).toEqual([{ callId: call.id, text: 'no', failed: true }]);
  expect(model.count('go')).toBe(2);
});

test('prompts with no marker get the plays wake, other and aside', async () => {
  const { ask } = await start();
  expect((await ask('<task-notification>'))[0].text).toBe('wake-0');
  expect((await ask('hello'))[0].text).toBe('other-0');
  expect((await ask('##go', { tools: [] }))[0].text).toBe('aside-0');
});

test('plays can be picked from natural prompts', async () => {
  const { ask } = await start({}, { pick: (text) => (text.includes('tests') ? 'fix' : undefined) });
  expect((await ask('Run the tests'))[0].text).toBe('fix-0');
  expect((await ask('##go'))[0].text).toBe('other-0');
});

test('gates hold a reply before its first token and between chunks, and a lazy chunk is made when written', async () => {
  const [first, middle] = [gate(), gate()];
  let word = 'early';
  const { post } = await start({
    go: [
      after(
        first,
        say('one ', middle, () => word),
      ),
    ],
  });
  const pending = post('##go', { stream: true });
  await first.reached;
  first.open();
  let seen = '';
  for await (const text of (await pending).body.pipeThrough(new TextDecoderStream())) {
    seen += text;
    if (!seen.includes('one ')) continue;
    word = 'late';
    middle.open();
  }
  expect([...seen.matchAll(/"text_delta","text":"(.*?)"/g)].map((match) => match[1])).toEqual(['one ', 'late']);
  expect(seen).toContain('message_stop');
});

test('a step can be an HTTP error or a dropped stream', async () => {
  const { post } = await start({ busy: [fail(429, 'slow down', { 'retry-after': '3' })], cut: [dropped('half')] });
  const refused = await post('##busy');
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '3']);
  expect((await refused.json()).error).toEqual({ type: 'rate_limit_error', message: 'slow down' });
  await expect((await post('##cut', { stream: true })).text()).rejects.toThrow('terminated');
});
