import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = resolve(import.meta.dirname, '../../../shared/data');

/** Outside data sits beside the checkout and is never copied into it. Tests that need it skip without it. */
export const hasSharedData = existsSync(root);
if (process.env.AIRLOCK_SKIP_NOTHING && !hasSharedData) throw new Error('../shared/data is missing');

export const sharedPath = (...names: string[]): string => join(root, ...names);
