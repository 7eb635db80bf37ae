// These functions escape and unescape a key as a step of a JSON Pointer (RFC 6901, sections 3 and 4).

export function escapeKey(key: string): string {
  return key.replaceAll("~", "~0").replaceAll("/", "~1");
}

export function unescapeKey(step: string): string {
  return step.replaceAll("~1", "/").replaceAll("~0", "~");
}
