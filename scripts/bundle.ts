// Bundles lib/ into dist/. One file per entry point loads several times faster than a tree of small modules.
import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

// What is loaded at start, each with its licence file. Finding and linking their modules costs more than running them.
// They stay dependencies, because the type declarations name them.
const INLINED = { '@sinclair/typebox': 'license', commander: 'LICENSE', 'lru-cache': 'LICENSE.md' };

// Commander is CommonJS, and requires Node's own modules.
const REQUIRE =
  "import { createRequire as makeRequire } from 'node:module';\nconst require = makeRequire(import.meta.url);";

const exported = Object.values<{ types?: string; default: string }>(manifest.exports).flatMap((entry) =>
  entry.types === undefined
    ? []
    : [{ in: entry.types.replace('./dist/types/', 'lib/').replace('.d.ts', '.ts'), out: entry.default.slice(7, -3) }],
);

async function bundle(entryPoints: { in: string; out: string }[], banner = ''): Promise<string[]> {
  const { metafile } = await build({
    entryPoints,
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    metafile: true,
    banner: { js: banner },
    external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
      (name) => !(name in INLINED),
    ),
    loader: { '.txt': 'text' },
  });
  return Object.keys(metafile.outputs);
}

// The library's entry points must share their classes. The command and the worker share nothing with them at run time,
// and in one build would cut the library into dozens of chunks, each a file to load.
const written = [
  ...(await bundle(exported)),
  ...(await bundle([{ in: 'lib/cli/main.ts', out: 'cli' }], REQUIRE)),
  ...(await bundle([{ in: 'lib/quarantine/content/jobs.ts', out: 'content-worker' }])),
];

for (const name of readdirSync('dist')) {
  if (name.endsWith('.js') && !written.includes(`dist/${name}`)) rmSync(`dist/${name}`);
}
for (const [name, file] of Object.entries(INLINED)) {
  copyFileSync(`node_modules/${name}/${file}`, `dist/${basename(name)}.license`);
}
