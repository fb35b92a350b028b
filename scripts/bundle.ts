// Bundles lib/ into dist/. One file per entry point loads several times faster than a tree of small modules.
import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

// TypeBox is hundreds of small modules, which alone would spend the whole import budget.
const INLINED = '@sinclair/typebox';

const exported = Object.values<{ types?: string; default: string }>(manifest.exports).flatMap((entry) =>
  entry.types === undefined
    ? []
    : [{ in: entry.types.replace('./dist/types/', 'lib/').replace('.d.ts', '.ts'), out: entry.default.slice(7, -3) }],
);

async function bundle(entryPoints: { in: string; out: string }[]): Promise<string[]> {
  const { metafile } = await build({
    entryPoints,
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    metafile: true,
    external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
      (name) => name !== INLINED,
    ),
    loader: { '.txt': 'text' },
  });
  return Object.keys(metafile.outputs);
}

// The library's entry points must share their classes. The command and the worker share nothing with them at run time,
// and in one build would cut the library into dozens of chunks, each a file to load.
const written = [
  ...(await bundle(exported)),
  ...(await bundle([{ in: 'lib/cli/main.ts', out: 'cli' }])),
  ...(await bundle([{ in: 'lib/quarantine/content/jobs.ts', out: 'content-worker' }])),
];

for (const name of readdirSync('dist')) {
  if (name.endsWith('.js') && !written.includes(`dist/${name}`)) rmSync(`dist/${name}`);
}
copyFileSync(`node_modules/${INLINED}/license`, 'dist/typebox.license');
