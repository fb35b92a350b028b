// Writes the pages that come from the code: reasons, the command's help and the JSON Schemas.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { ADAPTER_REASONS } from '../lib/adapters/reasons.js';
import { CARD_POLICY } from '../lib/discovery/card/policy-document.js';
import { CARD_REASONS } from '../lib/discovery/card/reasons.js';
import { DecisionDocument } from '../lib/discovery/decision.js';
import { MANIFEST_POLICY } from '../lib/discovery/manifest-policy.js';
import { ProfileDocument } from '../lib/discovery/profile-schema.js';
import { DISCOVERY_REASONS } from '../lib/discovery/reasons.js';
import { HeadDocument } from '../lib/evidence/head.js';
import type { ReasonTable } from '../lib/evidence/outcome.js';
import { DOCUMENTS } from '../lib/quarantine/documents.js';
import { OPERATION_REASONS } from '../lib/quarantine/operations/reasons.js';
import { POLICY_DOCUMENTS } from '../lib/quarantine/policies.js';
import { QUARANTINE_REASONS } from '../lib/quarantine/reasons.js';
import { CONFIG_DOCUMENT } from '../lib/quarantine/setup/config.js';

const NOTICE = '<!-- Written by `npm run docs`. -->';

function reasonSection(title: string, table: ReasonTable): string {
  const rows = Object.entries(table).map(
    ([reason, [outcome, meaning, remedy]]) =>
      `| \`${reason}\` | ${outcome} | ${meaning.replace(/\.?$/, '.')} | ${remedy} |`,
  );
  return `## ${title}\n\n| Reason | Outcome | Meaning | What to do |\n|---|---|---|---|\n${rows.join('\n')}\n`;
}

const outcomesPage = (): string => `${NOTICE}
# Outcomes and reasons

A control returns PASS with its data, or a denial with none: \`{ outcome, reason, detail, id? }\`. \`detail\` names the cause
and never holds peer text. \`id\` is the stored record that explains it.

| Outcome | Meaning |
|---|---|
| FAIL | The evidence says no. The same input will fail again |
| INSUFFICIENT_DATA | The evidence is missing, stale, unsupported or partial |
| ERROR | The airlock could not tell. Most pass on a retry |

${reasonSection('Messages', QUARANTINE_REASONS)}
${reasonSection('Operator commands', OPERATION_REASONS)}
${reasonSection('Adapters', ADAPTER_REASONS)}
${reasonSection('Agent Cards', CARD_REASONS)}
${reasonSection('Discovery', DISCOVERY_REASONS)}`;

const helpOf = (words: readonly string[]): string =>
  execFileSync(process.execPath, ['dist/cli.js', ...words, '--help'], { encoding: 'utf8' });

function commandSections(words: readonly string[]): string[] {
  const help = helpOf(words);
  const listed = help.split('\nCommands:\n')[1]?.matchAll(/^ {2}(?!help\b)([a-z-]+)/gm);
  if (listed !== undefined) return [...listed].flatMap(([, name]) => commandSections([...words, name as string]));
  const trimmed = help.replace(/^ +-h, --help.*\n/m, '').replace(/\nOptions:\n(?=\n|$)/, '');
  return [`## ${words.join(' ')}\n\n\`\`\`text\n${trimmed.trim()}\n\`\`\`\n`];
}

const cliPage = (): string => `${NOTICE}
# The airlock command

It exits with 0 if it passed, 1 if something was refused or flagged, and 2 on wrong usage or if it could not tell. With
\`--json\`, an error is a line of JSON on standard output, whose \`error\` has a \`code\` and a \`message\`. Peer
text is escaped before it reaches the terminal. [Production](production.md), [Operations](operations.md),
[JSON](json.md#commands), [Boundary](boundary.md#commands), [Agent Cards](cards.md#commands) and [Keys](keys.md)
show the commands in use.

${commandSections([]).join('\n')}`;

const SCHEMAS = {
  ...DOCUMENTS,
  ...Object.fromEntries(Object.entries(POLICY_DOCUMENTS).map(([name, document]) => [`${name}-policy`, document])),
  config: CONFIG_DOCUMENT,
  'batch-head': HeadDocument,
  'card-policy': CARD_POLICY,
  'discovery-profile': ProfileDocument,
  'manifest-policy': MANIFEST_POLICY,
  'route-decision': DecisionDocument,
};

/** By path. The command must have been built. */
export function generatedPages(): Map<string, string> {
  const pages = new Map([
    ['docs/outcomes.md', outcomesPage()],
    ['docs/cli.md', cliPage()],
  ]);
  for (const [name, { schema }] of Object.entries(SCHEMAS)) {
    const published = { $schema: 'http://json-schema.org/draft-07/schema#', title: name, ...schema };
    pages.set(`docs/schemas/${name}.json`, `${JSON.stringify(published, null, 2)}\n`);
  }
  return pages;
}

if (process.argv[1] === import.meta.filename) {
  mkdirSync('docs/schemas', { recursive: true });
  for (const [path, content] of generatedPages()) writeFileSync(path, content);
}
