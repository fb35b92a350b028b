import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** Loads a dependency on first use, which keeps it out of the package's import time. */
export const requireLazily: NodeJS.Require = createRequire(import.meta.url);

/** The folder that holds package.json, whether this code runs from lib/ or from the bundle in dist/. */
export const PACKAGE_ROOT: string = dirname(requireLazily.resolve('a2a-airlock/package.json'));
