const PLAIN = /^[\w .,:/@#[\]-]*$/;
const UNSAFE_UNIT = /[<>\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

function escapeUnits(character: string): string {
  return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A name as a JSON string on one line that can end no tag, for the seal's header and for error messages. */
export function quote(name: string): string {
  return PLAIN.test(name) ? `"${name}"` : JSON.stringify(name).replace(UNSAFE_UNIT, escapeUnits);
}
