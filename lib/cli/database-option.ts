import { Option } from 'commander';

/**
 * The environment variable keeps the password out of the process list and the shell's history. The URL is checked
 * where it is used, because commander would quote a value that it refused.
 */
export function adminUrlOption(): Option {
  return new Option('--database <url>', 'a PostgreSQL login that may create schemas and roles').env(
    'AIRLOCK_ADMIN_URL',
  );
}
