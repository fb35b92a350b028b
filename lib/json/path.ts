/** An array index, or an object's member: its key, and its place among that object's members, from 0. */
export type PathStep = number | { readonly key: string; readonly position: number };

const PLAIN_KEY = /^[A-Za-z_$][\w$]*$/;

/**
 * A path with every key in it, such as `legs[0].note` or `["a.b"]`; the empty string is the whole document.
 * Keys are peer text, so this belongs in data and never in an error or a log.
 */
export function formatWholePath(steps: readonly PathStep[]): string {
  return format(steps, () => true);
}

/** A path that holds no peer text: a key that is not declared shows as its position, as in `metadata.#2[0]`. */
export function formatPath(steps: readonly PathStep[], declaredKeys?: ReadonlySet<string>): string {
  return format(steps, (key) => declaredKeys?.has(key) === true);
}

function format(steps: readonly PathStep[], isShown: (key: string) => boolean): string {
  let path = '';
  for (const step of steps) {
    const dot = path === '' ? '' : '.';
    if (typeof step === 'number') path += `[${step}]`;
    else if (!isShown(step.key)) path += `${dot}#${step.position}`;
    else path += PLAIN_KEY.test(step.key) ? dot + step.key : `[${JSON.stringify(step.key)}]`;
  }
  return path;
}
