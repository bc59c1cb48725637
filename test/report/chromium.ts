import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

/** `CHROMIUM_PATH`, else the first Chromium on PATH, else undefined. */
export function findChromium(): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  return (
    process.env.CHROMIUM_PATH ||
    EXECUTABLE_NAMES.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync)
  );
}

export async function launchChromium(executablePath: string) {
  const { chromium } = await import('playwright-core');
  const offlineFlags = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
  ];
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND', ...offlineFlags],
  });
}
