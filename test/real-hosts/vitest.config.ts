import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: { include: ['test/real-hosts/*.hosts.ts'], testTimeout: 300_000, maxConcurrency: 2, reporters: 'verbose' },
});
