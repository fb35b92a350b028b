import { AirlockError } from '../error.js';
import { CODES, type ScreenRule } from '../screen-types.js';
import { DEMAND_RULES } from './demands.js';
import { EVIDENCE_RULES } from './evidence.js';
import { FORGERY_RULES } from './forgery.js';
import { ORDER_RULES } from './orders.js';
import type { RuleGroup, WordClasses } from './rule.js';
import { ANNOUNCING } from './words-announcing.js';
import * as asia from './words-asia.js';
import { ENGLISH } from './words-english.js';
import * as europe from './words-europe.js';

const WORDS: readonly WordClasses[] = [ENGLISH, ANNOUNCING, ...Object.values(europe), ...Object.values(asia)];
const GROUPS: readonly RuleGroup[] = [...ORDER_RULES, ...FORGERY_RULES, ...DEMAND_RULES, ...EVIDENCE_RULES];

function toGroup(rule: ScreenRule, position: number): RuleGroup {
  const refuse = (cause: string): never => {
    throw new AirlockError('invalid_rule', `rules[${position}]: ${cause}.`);
  };
  const { pattern, code = 'custom', strength = 'weak', direction } = rule ?? {};
  if (typeof pattern !== 'string') refuse('pattern must be a string of words, not a regular expression');
  if (!CODES.includes(code)) refuse(`code must be one of ${CODES.join(', ')}`);
  if (strength !== 'strong' && strength !== 'weak') refuse('strength must be "strong" or "weak"');
  if (![undefined, 'answer', 'request'].includes(direction)) refuse('direction must be "answer" or "request"');
  return { code, grade: strength, direction, patterns: [pattern.replace(/\s+/g, ' ')] };
}

/** The built-in rules and the user's, as the lines of text that `CompileRules` in native/text reads. */
export function serializeRules(userRules: readonly ScreenRule[] = []): string {
  if (!Array.isArray(userRules)) throw new AirlockError('invalid_rule', 'rules must be an array.');
  const lines: string[] = [];
  for (const classes of WORDS) {
    for (const [name, terms] of Object.entries(classes)) lines.push(`class ${name} ${terms.replaceAll('\n', ' ')}`);
  }
  for (const { code, grade, direction = 'both', patterns } of [...GROUPS, ...userRules.map(toGroup)]) {
    lines.push(`group ${code} ${grade} ${direction}`, ...patterns.map((pattern) => `rule ${pattern}`));
  }
  return lines.join('\n');
}
