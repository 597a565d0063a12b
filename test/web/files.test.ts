import fs from 'node:fs';
import { expect, test } from 'vitest';
import { say, tool, use } from '../../src/scripted/steps.ts';
import { inRepository, read, write } from '../workspace/repos.ts';
import { eventually, expectAccessible, gone, openThread, PHONE, PICTURE, sees } from './browser.ts';

const LINES = Array.from({ length: 200 }, (_, at) => `const line${at + 1} = ${at + 1};`);
const FILES = {
  'src/main.ts': `${LINES.join('\r\n')}\r\n`,
  'docs/guide.md': '# Guide\n\n![Logo](logo.png) See [the code](../src/main.ts#L7).\n',
  'docs/logo.png': PICTURE,
  'old.txt': Buffer.from('café', 'latin1'),
};

test('a path opens its file at the line, and edits survive a reload, a lost daemon and a change on disk', async () => {
  const reply = 'The fault is in `src/main.ts:150`, not in missing.ts.';
  const look = [use(tool('Read', { file_path: 'src/main.ts', offset: 90, limit: 2 })), say(reply)];
  const { host, page, send, timeline, region, button, message, choose } = await openThread(
    { look },
    inRepository(FILES),
  );
  const pane = region('Files');
  const activeLine = () => pane.locator('.cm-activeLine').textContent();
  const onDisk = () => read(host.cwd, 'src/main.ts');
  await send('##look');
  await timeline.getByRole('link', { name: 'src/main.ts:150' }).click();
  expect(await timeline.getByRole('link').count()).toBe(1);
  await eventually(activeLine).toBe(LINES[149]);
  // As if the reload had cut off the browser's copy of the file.
  await page.evaluate(() => Object.assign(IDBObjectStore.prototype, { put() {} }));
  await page.keyboard.type('// mine\n');
  await page.reload();
  await button('Save').waitFor();
  await sees(pane, '// mine');

  write(host.cwd, { 'src/main.ts': onDisk().replace('line152 ', 'theirs ') });
  await sees(pane, 'changed on disk');
  await page.reload();
  await button('Keep both changes').click();
  await host.kill();
  await button('Save').click();
  await host.start();
  await button('Saved').waitFor();
  expect(onDisk()).toBe(FILES['src/main.ts'].replace('const line150 ', '// mine\r\n$&').replace('line152 ', 'theirs '));
  write(host.cwd, { 'src/main.ts': onDisk().replace('// mine', '// later') });
  await pane.getByText('// later').click();
  await page.keyboard.type('!');
  write(host.cwd, { 'src/main.ts': onDisk().replace('// later', '// again') });
  await button('Overwrite with mine').waitFor();
  expect(await button('Keep both changes').count()).toBe(0);
  await button('Discard mine').click();
  await pane.getByText('// again').click();
  await page.keyboard.press('Shift+ArrowDown');
  await button('Quote the selected lines').click();
  expect(await message.inputValue()).toBe(`src/main.ts:150-151\n\`\`\`\n// again\n${LINES[149]}\n\`\`\`\n`);
  await expectAccessible(page);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button('File actions').click();
  await choose('Copy full path');
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`${host.cwd}/src/main.ts`);

  await button('Open the file').click();
  await eventually(activeLine).toBe(LINES[89]);
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('combobox').fill('oldtx');
  await page.keyboard.press('Enter');
  await sees(pane, 'Read-only. It is not UTF-8');

  await button('Terminal').click();
  await region('Terminal').getByRole('textbox').focus();
  await page.keyboard.type('echo src/main.ts:$((30+3)):1\n');
  const printed = region('Terminal').getByText('src/main.ts:33:1').first();
  await printed.hover({ force: true });
  await region('Terminal').locator('.xterm-cursor-pointer').waitFor();
  await printed.click({ force: true });
  await eventually(activeLine).toBe(LINES[32]);

  write(host.cwd, { 'large.ts': 'const line = "of a large source file";\n'.repeat(270_000) });
  await page.goto(`${page.url()}?file=large.ts&line=270001`);
  await eventually(activeLine).toBe('');
  await page.keyboard.type('end');
  await page.keyboard.press('ControlOrMeta+s');
  await eventually(() => read(host.cwd, 'large.ts').slice(-6)).toBe('";\nend');
});

test('on a phone, the tree leads to Markdown, pictures and a file that is deleted under an edit', async () => {
  const { host, page, region, button, choose } = await openThread({}, { ...inRepository(FILES), device: PHONE });
  const pane = region('Files');
  await button('Thread actions').click();
  await choose('Files');
  await button('docs').click();
  await button('logo.png').click();
  await eventually(() => pane.getByRole('img', { name: 'logo.png' }).evaluate((img) => img.naturalWidth)).toBe(192);
  await button('All files').click();
  await button('guide.md').click();
  await pane.getByRole('heading', { name: 'Guide', exact: true }).waitFor();
  await pane.getByRole('img', { name: 'Logo' }).waitFor();
  await expectAccessible(page);
  await pane.getByRole('link', { name: 'the code' }).click();
  await pane.getByText(LINES[2]).click();
  await page.keyboard.type('// phone');
  fs.rmSync(`${host.cwd}/src`, { recursive: true });
  await button('Create it again').waitFor();
  await button('Create it again').click();
  await button('Saved').waitFor();
  expect(read(host.cwd, 'src/main.ts')).toContain('// phone');
  await button('Quote the selected lines').click();
  await gone(pane);
});
