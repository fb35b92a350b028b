// Draws docs/speed.svg from the ratios that the benchmarks last recorded.
import { writeFileSync } from 'node:fs';
import { recordedRatios } from '../bench/support/ratios.js';

interface Headline {
  readonly label: string;
  readonly rival: string;
  /** The npm script that records it. */
  readonly script: string;
  /** Matches `table / what`. */
  readonly source: RegExp;
}

const PLAIN_STACK = 'parse, stringify and hash alone';
const PLAIN_PIPELINE = 'a plain pipeline';

// biome-ignore format: a table
const HEADLINES: readonly Headline[] = [
  { label: 'canonicalize', rival: 'JSON.parse and a sorting stringify', script: 'bench', source: /^canonicalize: messages \/ Geometric/ },
  { label: 'inspect', rival: PLAIN_STACK, script: 'bench', source: /^inspect: messages \/ Geometric/ },
  { label: 'contain', rival: PLAIN_STACK, script: 'bench:boundary', source: /^contain \/ Geometric/ },
  { label: 'screen', rival: 'the faster of vard and aidefence', script: 'bench:boundary', source: /^screen \/ Geometric/ },
  { label: 'A new Agent Card', rival: '@a2a-js/sdk', script: 'bench:cards', source: / \/ One skill, new$/ },
  { label: 'Pipeline, 1 KB', rival: PLAIN_PIPELINE, script: 'bench:pipeline', source: /^admit .* \/ \w+-1k$/ },
  { label: 'Pipeline, 16 KB', rival: PLAIN_PIPELINE, script: 'bench:pipeline', source: /^admit .* \/ (mixed-16k|generated-mixed)$/ },
  { label: 'Guarded gateway', rival: PLAIN_PIPELINE, script: 'bench:gateway', source: / \/ Guarded node:http$/ },
];

const WIDTH = 640;
const TOP = 36;
const ROW_HEIGHT = 38;
const BAR_LEFT = 220;
const BAR_WIDTH = 360;
const TICKS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
/** Where bars start. The scale is logarithmic, so that 2× can be read beside 50×. */
const LEAST = 1;

// An image cannot see the page's theme, so the chart brings its own background.
const STYLE = `text{font:13px system-ui,sans-serif;fill:#1f2328}.note{font-size:11px;fill:#59636e}.strong{font-weight:600}
.page{fill:#fff;stroke:#d1d9e0}.bar{fill:#2f81f7}line{stroke:#d1d9e0}
@media(prefers-color-scheme:dark){text{fill:#f0f6fc}.note{fill:#9198a1}.page{fill:#0d1117}.page,line{stroke:#3d444d}}`;

const formatTimes = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`;

function draw(rows: readonly (Headline & { ratio: number })[]): string {
  const most = Math.max(2, ...rows.map(({ ratio }) => ratio));
  const xOf = (ratio: number): number =>
    BAR_LEFT + Math.round((BAR_WIDTH * Math.log(Math.max(ratio, LEAST))) / Math.log(most));
  const bottom = TOP + rows.length * ROW_HEIGHT;
  const height = bottom + 28;
  const grid = TICKS.filter((tick) => tick <= most).flatMap((tick) => [
    `<line x1="${xOf(tick)}" x2="${xOf(tick)}" y1="${TOP}" y2="${bottom}"/>`,
    `<text class="note" x="${xOf(tick)}" y="${bottom + 16}" text-anchor="middle">${tick}×</text>`,
  ]);
  const bars = rows.flatMap(({ label, rival, ratio }, index) => {
    const y = TOP + index * ROW_HEIGHT;
    return [
      `<text class="strong" x="16" y="${y + 16}">${label}</text>`,
      `<text class="note" x="16" y="${y + 30}">${rival}</text>`,
      `<rect class="bar" x="${BAR_LEFT}" y="${y + 10}" width="${xOf(ratio) - BAR_LEFT}" height="18" rx="2"/>`,
      `<text class="strong" x="${xOf(ratio) + 6}" y="${y + 24}">${formatTimes(ratio)}</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>${rows.map(({ label, ratio }) => `${label}: ${formatTimes(ratio)}`).join('; ')}</title>`,
    `<style>${STYLE}</style>`,
    `<rect class="page" x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="6"/>`,
    '<text class="note" x="16" y="22">Times as fast as the alternative named, on a logarithmic scale</text>',
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}

const recorded = recordedRatios();
const rows = HEADLINES.map((headline) => {
  const found = recorded.findLast(({ table, what }) => headline.source.test(`${table} / ${what}`));
  if (!found) throw new Error(`No figure is recorded for "${headline.label}". Run "npm run ${headline.script}".`);
  return { ...headline, ratio: found.ratio };
});
writeFileSync(new URL('../docs/speed.svg', import.meta.url), draw(rows));
