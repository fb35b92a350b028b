// Runs the examples of *.md and docs/*.md as a user would: each page in order, in a folder of its own.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CHECKOUT, CLI_PATH, run, scratchFolder } from './support/cli.js';
import { createEmptyDatabase, hasPostgres } from './support/database.js';

const PAGES = [...readdirSync(CHECKOUT), ...readdirSync(join(CHECKOUT, 'docs')).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith('.md'),
);

/** A block in any other language would look like an example and never be run. */
const RUN = ['js', 'sh'];
const SHOWN = ['ts', 'text', 'json'];

interface Block {
  language: string;
  code: string;
  line: number;
}

function blocksOf(markdown: string): Block[] {
  return Array.from(markdown.matchAll(/^( *)(`{3,})(.*)\n([\s\S]*?)^\1\2$/gm), (match) => ({
    language: match[3]!,
    code: match[4]!.replace(new RegExp(`^${match[1]}`, 'gm'), ''),
    line: markdown.slice(0, match.index).split('\n').length,
  }));
}

/** A project that has this package and its dependencies installed. */
function userProject(): string {
  const folder = scratchFolder();
  const modules = join(folder, 'node_modules');
  mkdirSync(join(modules, '.bin'), { recursive: true });
  for (const name of readdirSync(join(CHECKOUT, 'node_modules')).filter((name) => !name.startsWith('.'))) {
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(modules, name));
  }
  symlinkSync(CHECKOUT, join(modules, 'a2a-airlock'));
  writeFileSync(join(modules, '.bin/airlock'), `#!/bin/sh\nexec node '${CLI_PATH}' "$@"\n`, { mode: 0o755 });
  return folder;
}

function commandFor({ language, code, line }: Block, folder: string): [string, string[]] {
  if (language === 'sh') {
    // The npm commands install, build and test the checkout, which .ci/run does.
    return ['bash', ['-e', '-o', 'pipefail', '-c', `umask 022; npm() { :; }\n${code}`]];
  }
  const file = join(folder, `example-${line}.mjs`);
  writeFileSync(file, code);
  return [process.execPath, [file]];
}

function anchorsOf(markdown: string): string[] {
  return Array.from(markdown.matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w\- ]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe.each(PAGES)('%s', (page) => {
  const markdown = readFileSync(join(CHECKOUT, page), 'utf8');
  const blocks = blocksOf(markdown);
  const examples = blocks.filter(({ language }) => RUN.includes(language));
  const needsDatabase = examples.some(({ code }) => code.includes('ADMIN_URL'));

  test('every block is in a known language', () => {
    expect(blocks.filter(({ language }) => ![...RUN, ...SHOWN].includes(language))).toEqual([]);
    expect(markdown.match(/^ *```/gm)?.length ?? 0).toBe(2 * blocks.length);
  });

  test('every link within the project leads somewhere', () => {
    const prose = markdown.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
    for (const [link, file, anchor] of prose.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const path = join(CHECKOUT, file ? join(dirname(page), file) : page);
      expect(existsSync(path), link).toBe(true);
      if (anchor) expect(anchorsOf(readFileSync(path, 'utf8')), link).toContain(anchor);
    }
  });

  if (examples.length === 0) return;
  test.skipIf(needsDatabase && !hasPostgres)('the examples run', async () => {
    const cwd = userProject();
    const env = {
      PATH: [join(cwd, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
      ADMIN_URL: needsDatabase ? await createEmptyDatabase() : undefined,
    };
    for (const example of examples) {
      const { status, stdout, stderr } = await run(...commandFor(example, cwd), { cwd, env });
      expect(status, `${page}:${example.line}\n${stdout}${stderr}`).toBe(0);
    }
  });
});
