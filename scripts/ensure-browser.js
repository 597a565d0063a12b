// Makes sure that there is a Chromium for the browser tests. Importing this file only looks for one.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { aptInstall, canUseApt, run } from './install.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];

/** The one that CHROMIUM names, else the first on PATH, else Playwright's own. */
function findBrowser() {
  const { CHROMIUM: named, PATH = '' } = process.env;
  const onPath = (name) => PATH.split(path.delimiter).map((folder) => path.join(folder, name));
  const isFile = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile();
  if (!named) return [...NAMES.flatMap(onPath), chromium.executablePath()].find(isFile);
  const found = [named, ...onPath(named)].find(isFile);
  if (!found) throw new Error(`CHROMIUM names ${named}, which does not exist. Correct it, or unset it.`);
  return path.resolve(found);
}

/** Headless, and with none of the browser's own traffic to the network. */
export function launchBrowser() {
  const executablePath = findBrowser();
  if (!executablePath) throw new Error('There is no Chromium on PATH. Run: node scripts/ensure-browser.js');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  const onlyLoopback = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';
  return chromium.launch({ executablePath, args: [...args, '--disable-sync', '--no-first-run', onlyLoopback] });
}

function install() {
  // Not Ubuntu, whose package only points to a snap.
  const hasPackage = canUseApt && /^ID=debian$/m.test(fs.readFileSync('/etc/os-release', 'utf8'));
  // Its libraries need a session bus, and apt's first choice for that would bring systemd and its services.
  if (hasPackage) aptInstall('chromium', 'dbus-x11');
  else run(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium', '--no-shell']);
}

if (fs.realpathSync(process.argv[1]) === import.meta.filename && !findBrowser()) install();
