// Makes sure that there is a Chromium and a Firefox for the browser tests. Importing this file only looks for them.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { aptInstall, canUseApt, run } from './install.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];
const onPath = (name) => (process.env.PATH ?? '').split(path.delimiter).map((folder) => path.join(folder, name));
const isFile = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile();

/** The one that CHROMIUM names, else the first on PATH, else Playwright's own. */
function findBrowser() {
  const named = process.env.CHROMIUM;
  if (!named) return [...NAMES.flatMap(onPath), chromium.executablePath()].find(isFile);
  const found = [named, ...onPath(named)].find(isFile);
  if (!found) throw new Error(`CHROMIUM names ${named}, which does not exist. Correct it, or unset it.`);
  return path.resolve(found);
}

const findFirefox = () => ['firefox-esr', 'firefox'].flatMap(onPath).find(isFile);

/** Headless, and with none of the browser's own traffic to the network. Names under `.test` stand for loopback. */
export function launchBrowser(moreArgs = []) {
  const executablePath = findBrowser();
  if (!executablePath) throw new Error('There is no Chromium on PATH. Run: node scripts/ensure-browser.js');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  const onlyLoopback =
    '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost';
  return chromium.launch({
    executablePath,
    args: [...args, '--disable-sync', '--no-first-run', onlyLoopback, ...moreArgs],
  });
}

/** An ordinary Firefox over WebDriver BiDi. It looks up no name, and writes only in `home` and a temporary profile. */
export async function launchFirefox(home) {
  const executablePath = findFirefox();
  if (!executablePath) throw new Error('There is no Firefox on PATH. Run: node scripts/ensure-browser.js');
  const extraPrefsFirefox = {
    'network.dns.disabled': true,
    'network.trr.mode': 5,
    'network.proxy.type': 0,
    'dom.push.connection.enabled': false,
    'ui.prefersReducedMotion': 1,
  };
  const env = { PATH: process.env.PATH, HOME: home, TZ: process.env.TZ, LANG: 'C.UTF-8' };
  // Playwright sends a command that Debian's Firefox does not know.
  const { launch } = await import('puppeteer-core');
  return launch({ browser: 'firefox', executablePath, extraPrefsFirefox, env, timeout: 0 });
}

function install() {
  // Not Ubuntu, whose packages only point to snaps.
  const hasPackages = canUseApt && /^ID=debian$/m.test(fs.readFileSync('/etc/os-release', 'utf8'));
  const missing = [!findBrowser() && 'chromium', !findFirefox() && 'firefox-esr'].filter(Boolean);
  // Their libraries need a session bus, and apt's first choice for that would bring systemd and its services.
  if (hasPackages && missing.length) aptInstall(...missing, 'dbus-x11');
  if (!findBrowser())
    run(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium', '--no-shell']);
  if (!findFirefox()) console.error('One test will fail until you install Firefox.');
}

if (fs.realpathSync(process.argv[1]) === import.meta.filename) install();
