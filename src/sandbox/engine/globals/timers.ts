import type { Core, Globals } from "./core.js";

/**
 * Says why a timer was set, which decides whether a script that has returned waits for it. A `promise` timer was set
 * inside `new Promise`, and a `signal` timer by `AbortSignal.timeout`.
 */
export type TimerKind = "timeout" | "interval" | "promise" | "signal";

export const timerGlobals: Globals = {
  install,
  types: `
declare function setTimeout(callback: (...args: any[]) => void, ms?: number, ...args: unknown[]): number;
declare const setInterval: typeof setTimeout;
declare function clearTimeout(id?: number): void;
declare const clearInterval: typeof clearTimeout;
declare function queueMicrotask(callback: () => void): void;`,
};

function install(core: Core): Record<string, unknown> {
  /** An interval has a new listener for each turn, but the script knows it by the id of the first. */
  const listenerIds = new Map<number, number>();
  const timer =
    (repeats: boolean) =>
    (callback: (...args: unknown[]) => void, ms = 0, ...args: unknown[]): number => {
      const kind: TimerKind = repeats ? "interval" : core.promiseDepth > 0 ? "promise" : "timeout";
      const arm = (): number => {
        const listenerId = core.listen(() => {
          if (repeats) listenerIds.set(id, arm());
          else listenerIds.delete(id);
          callback(...args);
        });
        core.bridge("timer", `${listenerId} ${kind}`, String(ms));
        return listenerId;
      };
      const id = arm();
      listenerIds.set(id, id);
      return id;
    };
  const clear = (id: number): void => {
    core.cancel(listenerIds.get(id) ?? 0);
    listenerIds.delete(id);
  };
  return {
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
    queueMicrotask: (callback: () => void) => void Promise.resolve().then(() => void callback()),
  };
}
