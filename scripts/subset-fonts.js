// Writes the small fonts of the first page. Run it again after an upgrade of the font packages.
import fs from 'node:fs/promises';
import subsetFont from 'subset-font';

const PRINTABLE_ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, at) => 32 + at));
/** `src/web/ui/fonts/fonts.css` lists the same characters. */
const CHARACTERS = `${PRINTABLE_ASCII}\u00a0·×–—‘’“”•…−`;

for (const name of ['geist', 'geist-mono']) {
  const whole = new URL(import.meta.resolve(`@fontsource-variable/${name}/files/${name}-latin-wght-normal.woff2`));
  const subset = await subsetFont(await fs.readFile(whole), CHARACTERS, {
    targetFormat: 'woff2',
    variationAxes: { wght: { min: 400, max: 700 } },
    keepFeatures: ['kern', 'tnum'],
  });
  await fs.writeFile(new URL(`../src/web/ui/fonts/${name}-basic.woff2`, import.meta.url), subset);
}
