import { setTimeout as sleep } from "node:timers/promises";

const LONG_PAUSE_MS = 1000;
let lastSent = performance.now();

/** After synchronous work, such as `execSync`, a pooled socket may be dead without Node having noticed yet. */
export async function noticeDeadSockets(): Promise<void> {
  if (performance.now() - lastSent > LONG_PAUSE_MS) for (let turn = 0; turn < 2; turn++) await sleep(1);
  lastSent = performance.now();
}

/** A whole body. Nothing, as soon as it passes `maxBytes`. */
export async function readAtMost(
  body: AsyncIterable<Uint8Array> | null,
  maxBytes: number,
  onChunk?: () => void,
): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    if ((size += chunk.length) > maxBytes) return undefined;
    onChunk?.();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
