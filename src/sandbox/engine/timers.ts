import type { TimerKind } from "./globals/timers.js";

export const MAX_TIMERS = 10_000;
/** A script that has returned a result still waits this long for its own `setTimeout` callbacks. */
const GRACE_MS = 1_000;

/** The timers of one script. */
export class Timers {
  readonly #waiting = new Map<number, { handle: NodeJS.Timeout; kind: TimerKind; dueAt: number }>();
  #graceEndsAt: number | undefined;

  get size(): number {
    return this.#waiting.size;
  }

  start(id: number, kind: TimerKind, delay: number, fire: () => void): void {
    const ms = Math.min(delay || 0, 2 ** 31 - 1);
    this.#waiting.set(id, { handle: setTimeout(fire, ms), kind, dueAt: performance.now() + ms });
  }

  clear(id: number): void {
    clearTimeout(this.#waiting.get(id)?.handle);
    this.#waiting.delete(id);
  }

  clearAll(): void {
    for (const id of this.#waiting.keys()) this.clear(id);
  }

  has(kind: TimerKind): boolean {
    return [...this.#waiting.values()].some((timer) => timer.kind === kind);
  }

  /**
   * Says whether a script that has returned must go on for its timers. Node waits for them all, but beside a result
   * a distant timer that no unawaited promise depends on is nearly always an unused time-out.
   */
  keepAlive(waitsForAll: boolean): boolean {
    const graceEndsAt = (this.#graceEndsAt ??= performance.now() + GRACE_MS);
    for (const { kind, dueAt } of this.#waiting.values())
      if (waitsForAll ? kind !== "signal" : kind === "timeout" && dueAt <= graceEndsAt) return true;
    return false;
  }
}
