import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Tests use the built library and the built CLI, as users do.
  resolve: { alias: { skillfold: fileURLToPath(new URL('dist/lib/index.js', import.meta.url)) } },
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    server: { deps: { external: [/dist\/lib/] } },
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
