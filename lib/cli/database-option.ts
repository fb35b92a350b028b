import { InvalidArgumentError, Option } from 'commander';

/** The environment variable keeps the password out of the process list and the shell's history. */
export function adminUrlOption(): Option {
  return new Option('--database <url>', 'a PostgreSQL login that may create schemas and roles')
    .env('AIRLOCK_ADMIN_URL')
    .argParser((url: string) => {
      if (!/^postgres(?:ql)?:\/\//.test(url)) throw new InvalidArgumentError('It must start with postgres://.');
      return url;
    });
}
