// Apart from `npm test`, because these tests use the npm registry and compile the addon again.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/package/install.ts'], testTimeout: 900_000 },
});
