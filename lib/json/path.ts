/** An array index, or an object's member: its key, and its place among that object's members, from 0. */
export type PathStep = number | { readonly key: string; readonly position: number };

export type DeclaredKeys = ReadonlySet<string> | readonly string[];

const PLAIN_KEY = /^[A-Za-z_$][\w$]*$/;

/**
 * A path with every key in it, such as `legs[0].note` or `["a.b"]`; the empty string is the whole document.
 * Keys are peer text, so this belongs in data and never in an error or a log.
 */
export function formatWholePath(steps: readonly PathStep[]): string {
  return steps.reduce(extendWholePath, '');
}

/** A path that holds no peer text: a key that is not declared shows as its position, as in `metadata.#2[0]`. */
export function formatPath(steps: readonly PathStep[], declaredKeys?: DeclaredKeys): string {
  return steps.reduce((path: string, step) => extendPath(path, step, declaredKeys), '');
}

export function extendWholePath(path: string, step: PathStep): string {
  if (typeof step === 'number') return path + (step === 0 ? '[0]' : `[${step}]`);
  return PLAIN_KEY.test(step.key) ? joinWithDot(path, step.key) : `${path}[${JSON.stringify(step.key)}]`;
}

export function extendPath(path: string, step: PathStep, declaredKeys?: DeclaredKeys): string {
  const isSafe = typeof step === 'number' || isDeclared(step.key, declaredKeys);
  return isSafe ? extendWholePath(path, step) : joinWithDot(path, `#${step.position}`);
}

function isDeclared(key: string, declaredKeys: DeclaredKeys = []): boolean {
  return 'has' in declaredKeys ? declaredKeys.has(key) : declaredKeys.includes(key);
}

function joinWithDot(path: string, name: string): string {
  return path === '' ? name : `${path}.${name}`;
}
