import fs from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ConfigFile } from '../../src/config/schema.ts';
import { ProjectFile } from '../../src/protocol/project-file.ts';
import { gate } from '../../src/scripted/steps.ts';
import { commandTo } from '../remote/rig.ts';
import { type Host, startHost } from '../support/host.ts';
import { inRepository, read, write } from '../workspace/repos.ts';
import { appIn, eventually, expectAccessible, gone, newPage, openThread, PHONE, sees } from './browser.ts';

const config = {
  agents: { claude: { args: ['--key=s3cret'], env: { KEY: 's3cret' } } },
  notify: [{ webhook: 'http://127.0.0.1/s3cret', headers: { authorization: 's3cret' } }],
};

const sections = (page: Page) => page.getByRole('navigation', { name: 'Sections of the settings' }).getByRole('link');
const goTo = (page: Page, name: string) => sections(page).getByText(name, { exact: true }).click();
const fileOf = (host: Host) => () => fs.readFileSync(host.paths.config, 'utf8');

/** Each key that holds a value, with `*` for a name or a position. */
function keysOf({ properties, additionalProperties, items }, path: string[] = []): string[] {
  const each = [additionalProperties, items].find((part) => part?.properties);
  if (each) return keysOf(each, [...path, '*']);
  if (!properties) return [path.join('.')];
  return Object.entries(properties).flatMap(([key, part]) => keysOf(part, [...path, key]));
}

test('every key of both files has a place on the page, which is accessible and gets no secret', async () => {
  const { host, page, button } = await openThread({}, { config });
  const answers = [];
  page.on('response', (response) => response.url().includes('/api/') && answers.push(response.text().catch(() => '')));
  await button('Settings').click();
  await sees(page, 'Keep the machine awake');
  const placed: Record<string, string[]> = {};
  for (const link of await sections(page).all()) {
    const name = await link.innerText();
    await link.click();
    await sees(page, name === 'Project' ? 'Check command' : 'Saved in');
    await page.locator('.settings [data-keys]').first().waitFor();
    const keys = await page.locator('[data-keys]').evaluateAll((all) => all.map((each) => each.dataset.keys));
    placed[name] = keys.flatMap((each) => each.split(' ')).map((key) => key.replace(/\.(claude|0)\./, '.*.'));
    await expectAccessible(page);
  }
  const { Project, ...others } = placed;
  const missing = (schema: z.ZodType, places: string[]) =>
    keysOf(z.toJSONSchema(schema)).filter((key) => !places.some((place) => `${key}.`.startsWith(`${place}.`)));
  expect(missing(ConfigFile, Object.values(others).flat())).toEqual(['$schema']);
  expect(missing(ProjectFile, [...Project, ...others['Saved prompts']])).toEqual([]);

  await goTo(page, 'Notifications');
  await button('Edit').click();
  await page.getByLabel('Done').uncheck();
  await expectAccessible(page);
  await button('Save').click();
  await gone(page.getByRole('dialog'));
  await goTo(page, 'Agent programs');
  await button('Add a variable').click();
  await page.getByLabel('Name', { exact: true }).fill('OTHER');
  await page.getByLabel('Value').fill('s3cret');
  await button('Save').click();
  await button('Replace OTHER').waitFor();
  expect(JSON.parse(fileOf(host)())).toEqual({
    agents: { claude: { ...config.agents.claude, env: { KEY: 's3cret', OTHER: 's3cret' } } },
    notify: [{ ...config.notify[0], on: expect.not.arrayContaining(['done']) }],
  });
  const stored = await page.evaluate(() => JSON.stringify(localStorage));
  expect([stored, ...(await Promise.all(answers))].join()).not.toContain('s3cret');
});

test('the page follows edits by hand, overwrites none, and says why a file is wrong', async () => {
  const { host, page, button, sidebar } = await openThread({}, inRepository({ '.afterturn.json': '{"setup": "x"}' }));
  await button('Settings').click();
  const kept = page.getByLabel('Agent processes to keep');
  await kept.fill('0');
  await kept.press('Enter');
  await sees(page.getByRole('alert'), 'Nothing was saved');
  await kept.fill('4');
  fs.writeFileSync(host.paths.config, '{\n  // By hand\n  "maxLiveAgents": 7,\n  "keepAwake": false\n}\n');
  await eventually(() => page.getByLabel('Keep the machine awake').isChecked()).toBe(false);
  await button('Save').click();
  await sees(page, 'changed elsewhere while you typed');
  expect(fileOf(host)()).toContain('7');
  await button('Save').click();
  await eventually(fileOf(host)).toBe('{\n  // By hand\n  "maxLiveAgents": 4,\n  "keepAwake": false\n}\n');
  await gone(button('Save'));

  fs.writeFileSync(host.paths.config, '{\n  "maxLiveAgents": "9"\n}');
  await sees(page.getByRole('alert'), 'config.jsonc:2: maxLiveAgents: give a number');
  await sees(sidebar, 'Not applied');
  expect([await kept.inputValue(), await kept.isDisabled()]).toEqual(['4', true]);
  await expectAccessible(page);
  fs.rmSync(host.paths.config);
  await gone(page.getByRole('alert'));

  await goTo(page, 'Project');
  await page.getByLabel('Check command').fill('npm test');
  await button('Save').click();
  await eventually(() => read(host.cwd, '.afterturn.json')).toBe('{"setup": "x", "check": "npm test"}');
  await gone(button('Save'));
  expect(await page.getByText('Not approved yet').count()).toBe(1);
});

test('a long command is in full view, and a slow save neither repeats nor loses what was typed', async () => {
  const setup = `npm ci${' '.repeat(300)}; echo ${'long '.repeat(60)}`;
  const { host, page, button, sidebar } = await openThread(
    {},
    inRepository({ '.afterturn.json': JSON.stringify({ setup }) }),
  );
  await button('Settings').click();
  await goTo(page, 'Project');
  const outOfView = (box: Element) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
  expect(await page.getByLabel('Setup command').evaluate(outOfView)).toEqual([0, 0]);

  let saves = 0;
  let held = gate();
  await page.route(/api\/(config|project-file)/, async (route) => {
    if (route.request().method() === 'PATCH') {
      saves++;
      await held.pass();
    }
    await route.continue();
  });
  const check = page.getByLabel('Check command');
  await check.fill('npm test');
  await check.press('Enter');
  await check.fill('npm test -- --run');
  held.open();
  await eventually(() => read(host.cwd, '.afterturn.json')).toContain('"npm test"');
  await page.waitForResponse(/api\/project-file\?/);
  await check.press('Enter');
  await eventually(() => read(host.cwd, '.afterturn.json')).toContain('"npm test -- --run"');

  [saves, held] = [0, gate()];
  await goTo(page, 'Notifications');
  await button('Add a command').click();
  await page.getByLabel('The program').fill('true');
  await button('Save').dblclick();
  held.open();
  await gone(page.getByRole('dialog'));
  expect(saves).toBe(1);

  write(host.cwd, { '.afterturn.json': '{' });
  await sees(sidebar, 'Not applied');
  await sees(page.getByRole('alert'), '.afterturn.json:1: close brace expected');
});

test('on a paired phone, what runs is read-only, and the rest can be changed on another machine', async () => {
  const far = await startHost({}, { config });
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const { page, button } = appIn(await newPage(near, PHONE));
  await page.goto((await near.client.call('createPairingLink', {})).url.replace('/#', '/settings#'));
  await page.getByLabel('Machine', { exact: true }).selectOption('far');
  await page.getByLabel('Keep the machine awake').uncheck();
  await eventually(fileOf(far)).toContain('"keepAwake": false');
  expect(fs.existsSync(near.paths.config)).toBe(false);
  await goTo(page, 'Agent programs');
  await sees(page, 'Read-only on a paired device');
  for (const control of [page.getByLabel('Program', { exact: true }), button('Add a variable'), button('Remove KEY')])
    expect(await control.isDisabled()).toBe(true);
  expect(await page.locator('.settings').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await expectAccessible(page);
});
