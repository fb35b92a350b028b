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

const { metafile } = await build({
  entryPoints: [
    ...exported,
    { in: 'lib/cli/main.ts', out: 'cli' },
    { in: 'lib/quarantine/content/jobs.ts', out: 'content-worker' },
  ],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  metafile: true,
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter((name) => name !== INLINED),
  loader: { '.txt': 'text' },
});

for (const name of readdirSync('dist')) {
  if (name.endsWith('.js') && !(`dist/${name}` in metafile.outputs)) rmSync(`dist/${name}`);
}
copyFileSync(`node_modules/${INLINED}/license`, 'dist/typebox.license');
