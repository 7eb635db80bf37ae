import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { messageOf, ProjectError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Snippet, SnippetError } from "./snippet.js";

const TIMEOUT_MS = 30_000;
const HEAP_MB = 512;
/** Loading another compiler takes about this long, so a check waits this long for the one before it. */
const SLOW_MS = 1_000;

/** Checks scripts in turn in one warm worker. A slow check keeps its worker, and the checks behind it get another. */
export class TypeCheck {
  #idle: Worker | undefined;
  readonly #running = new Set<Promise<unknown>>();
  /** Settles when the latest check has ended or has proved slow. */
  #turn: Promise<unknown> = Promise.resolve();

  async errorsOf(snippet: Snippet, signal?: AbortSignal): Promise<SnippetError[]> {
    const before = this.#turn;
    let letNextStart = (): void => {};
    this.#turn = Promise.all([before, new Promise<void>((resolve) => (letNextStart = resolve))]);
    try {
      await unlessCancelled(before, signal);
      while (this.#running.size >= LIMITS.scriptsAtOnce) await unlessCancelled(Promise.race(this.#running), signal);
      const errors = this.#check(snippet, letNextStart, signal);
      const ended: Promise<unknown> = errors.catch(() => {}).then(() => this.#running.delete(ended));
      this.#running.add(ended);
      return await errors;
    } finally {
      letNextStart();
    }
  }

  /** Loads the compiler ahead of the first script. */
  start(): void {
    if (this.#running.size === 0) this.#idle ??= this.#newWorker();
  }

  async #check(snippet: Snippet, onSlow: () => void, signal?: AbortSignal): Promise<SnippetError[]> {
    const worker = this.#idle ?? this.#newWorker();
    this.#idle = undefined;
    const expiry = new AbortController();
    const timers = [setTimeout(() => expiry.abort(), TIMEOUT_MS)];
    try {
      const messages = on(worker, "message", { signal: AbortSignal.any([expiry.signal, ...(signal ? [signal] : [])]) });
      worker.postMessage(snippet);
      // The first message says that the check has started, so the time to load the compiler does not count as slow.
      await messages.next();
      timers.push(setTimeout(onSlow, SLOW_MS));
      const [errors] = (await messages.next()).value as [SnippetError[]];
      await messages.return?.();
      if (this.#idle) void worker.terminate();
      else this.#idle = worker;
      return errors;
    } catch (error) {
      void worker.terminate();
      if (signal?.aborted) throw cancelled();
      const cause = expiry.signal.aborted ? `it took over ${TIMEOUT_MS / 1000} s` : messageOf(error);
      const message = `The type check could not finish, so nothing was run: ${cause}.`;
      throw new ProjectError("type-check", message, "Write simpler code.");
    } finally {
      for (const timer of timers) clearTimeout(timer);
      worker.unref();
    }
  }

  #newWorker(): Worker {
    const worker = new Worker(new URL("snippet-check.js", import.meta.url), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    worker.on("error", () => this.#idle === worker && (this.#idle = undefined)).unref();
    return worker;
  }
}

function cancelled(): ProjectError {
  return new ProjectError("type-check", "The script was cancelled.");
}

function unlessCancelled(promise: Promise<unknown>, signal?: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled());
    if (signal?.aborted) return cancel();
    signal?.addEventListener("abort", cancel);
    void promise.then(resolve).finally(() => signal?.removeEventListener("abort", cancel));
  });
}
