/** Line separators, controls, bidirectional marks and tag characters (by halves) that JSON.stringify leaves unescaped. */
const INVISIBLE =
  /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]|\udb40(?=[\udc00-\udc7f])|(?<=\udb40)[\udc00-\udc7f]/g;

/** Escapes invisible characters. This is only valid for code that has them inside string literals alone. */
export function escapeInvisible(code: string): string {
  return code.replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function stringLiteral(text: string): string {
  return escapeInvisible(JSON.stringify(text));
}

export function propertyKey(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : stringLiteral(key);
}
