import { type DeclaredKeys, extendPath, extendWholePath, type PathStep } from './path.js';
import { type Code, codesOf, type Strength } from './screen-types.js';

/** Everything recognised that starts in one key or string. */
export interface Finding {
  readonly path: string;
  readonly codes: Code[];
  readonly strength: Strength;
}

/** Its path is the first `sharedSteps` of the path before it, and then its own: a `PathStep[]` as JSON text. */
export type NativeFinding = readonly [codes: number, isStrong: boolean, sharedSteps: number, ownSteps: string];

/** A peer could put a thousand findings under one huge key. Past this length a path goes on by positions. */
const LONGEST_WHOLE_PATH = 16_384;

/** Findings with whole paths, which hold peer text. */
export function readFindings(findings: readonly NativeFinding[]): Finding[] {
  return read(findings, (path, step) => {
    const whole = extendWholePath(path, step);
    return whole.length <= LONGEST_WHOLE_PATH ? whole : extendPath(path, step);
  });
}

/** Findings whose paths are fit for errors, logs and receipts. */
export function readSafeFindings(findings: readonly NativeFinding[], declaredKeys?: DeclaredKeys): Finding[] {
  return read(findings, (path, step) => extendPath(path, step, declaredKeys));
}

function read(findings: readonly NativeFinding[], extend: (path: string, step: PathStep) => string): Finding[] {
  const prefixes = [''];
  return findings.map(([codes, isStrong, sharedSteps, ownSteps]) => {
    let depth = sharedSteps;
    let path = prefixes[depth] ?? '';
    for (const step of JSON.parse(ownSteps) as PathStep[]) {
      path = extend(path, step);
      prefixes[++depth] = path;
    }
    return { path, codes: codesOf(codes), strength: isStrong ? 'strong' : 'weak' };
  });
}
