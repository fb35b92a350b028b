// The tests of the addon alone, with no database: for an emulated CPU, and for macOS and Windows.
import { defineConfig } from 'vitest/config';

// Vitest starts its workers with this path, so only they are emulated.
process.execPath = process.env.AIRLOCK_TEST_NODE ?? process.execPath;

export default defineConfig({
  test: {
    include: ['test/{platform,json,screen,boundary}/**/*.test.ts', 'test/evidence/{receipts,document}.test.ts'],
    // Under an emulator, a process's peak memory is the emulator's.
    testNamePattern: process.env.AIRLOCK_TEST_NODE ? /^(?!.*peak memory)/ : undefined,
    setupFiles: ['test/platform/setup.ts'],
    testTimeout: 600_000,
    maxWorkers: '100%',
  },
});
