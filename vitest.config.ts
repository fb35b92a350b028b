import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Generous, because no test measures speed and CI machines are small.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
