import type { Core, Globals } from "./core.js";

export const abortGlobals: Globals = {
  install,
  lazy: ["AbortController", "AbortSignal"],
  types: `
declare class AbortController { readonly signal: AbortSignal; abort(reason?: unknown): void }
declare class AbortSignal {
  private constructor();
  static abort(reason?: unknown): AbortSignal; static timeout(ms: number): AbortSignal; static any(signals: AbortSignal[]): AbortSignal;
  readonly aborted: boolean; readonly reason: any; throwIfAborted(): void;
  onabort: ((event: { type: string; target: AbortSignal }) => void) | null;
  addEventListener(type: "abort", listener: (event: { type: string; target: AbortSignal }) => void, options?: { once?: boolean }): void;
  removeEventListener(type: "abort", listener: (event: { type: string; target: AbortSignal }) => void): void;
}`,
};

function install(core: Core): Record<string, unknown> {
  type Listener = (event: object) => void;
  const listeners = new WeakMap<Signal, Set<Listener>>();
  const named = (name: string, message: string): Error => Object.assign(new Error(message), { name });
  const abort = (signal: Signal, reason: unknown = named("AbortError", "This operation was aborted")): Signal => {
    if (signal.aborted) return signal;
    Object.assign(signal, { aborted: true, reason });
    for (const listener of [signal.onabort, ...(listeners.get(signal) ?? [])]) {
      try {
        listener?.call(signal, { type: "abort", target: signal });
      } catch (error) {
        // As under Node, a listener's error fails the script and does not reach the caller of `abort`.
        void Promise.reject(error);
      }
    }
    return signal;
  };

  class Signal {
    aborted = false;
    reason: unknown;
    onabort: Listener | null = null;
    static abort(reason?: unknown): Signal {
      return abort(new Signal(), reason);
    }
    static timeout(ms: number): Signal {
      const signal = new Signal();
      const id = core.listen(() => abort(signal, named("TimeoutError", "The operation was aborted due to timeout")));
      core.bridge("timer", `${id} signal`, String(ms));
      return signal;
    }
    static any(sources: Signal[]): Signal {
      const signal = new Signal();
      for (const source of sources) {
        if (source.aborted) return abort(signal, source.reason);
        source.addEventListener("abort", () => abort(signal, source.reason));
      }
      return signal;
    }
    throwIfAborted(): void {
      if (this.aborted) throw this.reason;
    }
    addEventListener(type: string, listener: Listener): void {
      if (type === "abort") listeners.set(this, (listeners.get(this) ?? new Set<Listener>()).add(listener));
    }
    removeEventListener(type: string, listener: Listener): void {
      if (type === "abort") listeners.get(this)?.delete(listener);
    }
  }
  class Controller {
    readonly signal = new Signal();
    abort(reason?: unknown): void {
      abort(this.signal, reason);
    }
  }
  return { AbortController: Controller, AbortSignal: Signal };
}
