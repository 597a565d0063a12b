import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ADAPTERS } from '../../src/agents/registry.ts';
import { Capabilities } from '../../src/protocol/agents.ts';

const root = path.resolve(import.meta.dirname, '../..');
const read = (file: string) => fs.readFileSync(file, 'utf8');
/** Brackets in a code span are no link. */
const withoutCode = (text: string) => text.replace(/`[^`\n]*`/g, '');
const row = (cells: string[]) => `| ${cells.join(' | ')} |`;

test('the table of agents is what the adapters declare', async () => {
  const names = Object.keys(Capabilities.shape);
  const agents = [...ADAPTERS].filter(([, { scripted }]) => !scripted);
  const lines = [
    row(['Agent', 'Name', ...names.map((name) => `\`${name}\``)]),
    `|${'---|'.repeat(names.length + 2)}`,
    ...agents.map(([name, { label, capabilities }]) =>
      row([label, `\`${name}\``, ...names.map((key) => (capabilities[key] ? 'yes' : 'no'))]),
    ),
    '',
    ...names.map((name) => `- \`${name}\`: ${Capabilities.shape[name].description}.`),
  ];
  const page = path.join(root, 'docs/agents.md');
  await expect(
    read(page).replace(/(?<=<!-- Generated.*\n)[\s\S]*(?=<!-- End)/, `\n${lines.join('\n')}\n\n`),
  ).toMatchFileSnapshot(page);
});

test('every link between pages leads to a page and a heading that exist', () => {
  const inDocs = fs.readdirSync(path.join(root, 'docs'), { recursive: true }).map((name) => path.join('docs', name));
  const pages = [...fs.readdirSync(root), ...inDocs].filter((name) => name.endsWith('.md'));
  const anchorsOf = (file: string) =>
    read(file)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = pages.flatMap((page) =>
    [...withoutCode(read(path.join(root, page))).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, target, anchor]) => {
        const file = path.resolve(root, page, target && `../${target}`);
        return !fs.existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
