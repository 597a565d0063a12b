import assert from 'node:assert/strict';
import { inRepository, read } from '../../test/workspace/repos.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { throughInterfaces } from '../interfaces.ts';
import { click, shows } from '../page-cost.ts';

const LINE_CHARS = 50;
const path = 'large.ts';
const lineOf = (at: number) => `export const value${at} = compute(${at}, 'a');`.padEnd(LINE_CHARS - 1, '/');

export const measure = () =>
  throughInterfaces('1 MB', { small: 1e6, large: 1e7 }, async (bytes, on) => {
    const lines = Array.from({ length: bytes / LINE_CHARS }, (_, at) => `${lineOf(at + 1)}\n`);
    const [text, last] = [lines.join(''), lineOf(lines.length)];
    const contestant = await afterturn({}, undefined, inRepository({ [path]: text }).setUp);
    await contestant.start();
    const { client, cwd } = contestant.host;
    const { id: threadId } = await client.call('createThread', { cwd });
    const { tab, api, cli, web } = await on(contestant);

    let version = '';
    await api('A source file of 10 MB, through the API: open', async () => {
      ({ version } = await client.call('getFile', { threadId, path }));
    });
    await api('The same: save with one line changed', async () => {
      ({ version } = await client.call('saveFile', { threadId, path, version, text: text.replace('value1 ', 'api ') }));
    });
    await cli('The same: `afterturn file show`', ['file', 'show', threadId, path], last);
    const save = ['file', 'save', threadId, path, '--if-version', version];
    await cli('The same: `afterturn file save`', save, 'Saved', text.replace('value1 ', 'command '));
    await cli('The same: `afterturn diff`', ['diff', threadId], 'command');

    await tab.goto(contestant.addressOf(threadId));
    await shows(tab, 'h2', 'Nothing here yet');
    await web('The same, in the web app: open', async () => {
      await click(tab, 'Files');
      await click(tab, path);
      await shows(tab, '.cm-line', 'command');
    });
    await tab.locator('.cm-line').first().click();
    await web('The same: type 20 keys at its end', async () => {
      await tab.keyboard.press('Control+End');
      await tab.keyboard.type('typed_in_the_browser');
    });
    await web('The same: save', async () => {
      await click(tab, 'Save');
      await shows(tab, 'button', 'Saved');
    });
    assert(read(cwd, path).endsWith('typed_in_the_browser'));
  });
