// Finds and starts the Chromium that is installed, for the report's tests and its picture.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

export const NO_CHROMIUM = 'Chromium was not found: put it on PATH, or name it in CHROMIUM_PATH.';

export const chromiumPath =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath: chromiumPath, args: [...QUIET, '--disable-gpu', '--no-first-run'] });
}
