import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Kept, Watcher } from "../../sources/source-reader.js";

// Files are polled, since editors that save by renaming, network drives and containers all lose events.
const TICK_MS = 150;
const POLL_MS = 10_000;

/** Runs `round` now, and again after each change in what it read, until the signal aborts. */
export async function watchSources(round: (watcher: Watcher) => Promise<void>, signal?: AbortSignal): Promise<void> {
  const kept = new Map<string, Kept>();
  let isAnnounced = false;
  try {
    while (!signal?.aborted) {
      const stamps = new Map<string, string>();
      const used = new Set<string>();
      let mustPoll = false;
      isAnnounced = false;
      await round({
        file: (path) => void (stamps.has(path) || stamps.set(path, stampOf(path))),
        poll: () => void (mustPoll = true),
        changed: () => void (isAnnounced = true),
        async keep<T extends Kept>(key: string, open: () => Promise<T>): Promise<T> {
          used.add(key);
          if (kept.get(key)?.closed !== false) kept.set(key, await open());
          return kept.get(key) as T;
        },
      });
      for (const [key, connection] of kept) if (!used.has(key) && kept.delete(key)) await connection.close();

      const pollAt = Date.now() + POLL_MS;
      const isDue = (): boolean =>
        isAnnounced || (Date.now() >= pollAt && (mustPoll || [...kept.values()].some(({ closed }) => closed)));
      await untilChanged(stamps, () => signal?.aborted === true || isDue());
    }
  } finally {
    await Promise.all([...kept.values()].map((connection) => connection.close()));
  }
}

/** Waits for a change. A changed file must stay the same for one tick, so that a half-saved one is seldom read. */
async function untilChanged(stamps: ReadonlyMap<string, string>, isDue: () => boolean): Promise<void> {
  const asRead = [...stamps.values()].join("\n");
  for (let last = asRead; ;) {
    await sleep(TICK_MS);
    const now = [...stamps.keys()].map(stampOf).join("\n");
    if (isDue() || (now !== asRead && now === last)) return;
    last = now;
  }
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path);
    // A folder's time stamp also changes for temporary hidden files, so its visible names are compared instead.
    if (!stats.isDirectory()) return `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const visible = readdirSync(path).filter((name) => !name.startsWith("."));
    return visible.join("/");
  } catch {
    return "missing";
  }
}
