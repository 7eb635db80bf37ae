const LINE_FEED = 0x0a;

/**
 * Gives a function that takes chunks of bytes and reports whole lines, without their line feed, in linear time.
 * A line longer than `maxBytes` is reported as soon as it passes them, and then skipped.
 */
export function lineSplitter(
  maxBytes: number,
  onLine: (line: string) => void,
  onOverflow: () => void,
): (chunk: Buffer) => void {
  const decoder = new TextDecoder();
  let parts: Buffer[] = [];
  let size = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(LINE_FEED, start);
      const part = chunk.subarray(start, end < 0 ? chunk.length : end);
      const wasWithin = size <= maxBytes;
      size += part.length;
      if (size <= maxBytes) parts.push(part);
      else if (wasWithin) {
        parts = [];
        onOverflow();
      }
      if (end < 0) return;
      const line = size <= maxBytes ? decoder.decode(parts.length === 1 ? part : Buffer.concat(parts)) : undefined;
      parts = [];
      size = 0;
      start = end + 1;
      if (line !== undefined) onLine(line);
    }
  };
}
