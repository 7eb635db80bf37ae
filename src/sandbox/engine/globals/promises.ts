import type { Core, Globals } from "./core.js";

/**
 * Finds unhandled rejections, for which this build of QuickJS has no hook. Every way to make a promise passes it to
 * `track`. For an async function that takes a change to the script's text, which instrument.ts makes.
 */
export const promiseGlobals: Globals = { install, types: "" };

function install(core: Core): Record<string, unknown> {
  type Method = (this: unknown, ...args: unknown[]) => Promise<unknown>;
  const Native = Promise;
  const { then } = Native.prototype;
  const handled = new WeakSet<object>();
  /** While this is set, reading a promise's `constructor` does not mean that the promise is awaited. */
  let isInternal = false;
  /** While this is set, `then` is being called by `Promise.all` or the like, which drops the promise that it returns. */
  let isCombining = false;

  const internally = <T>(action: () => T): T => {
    const before = isInternal;
    isInternal = true;
    try {
      return action();
    } finally {
      isInternal = before;
    }
  };
  const handle = (promise: Promise<unknown>): void => {
    handled.add(promise);
    core.unhandled.delete(promise);
    core.unawaited.delete(promise);
  };
  const track = (promise: Promise<unknown>): Promise<unknown> => {
    if (isInternal || handled.has(promise)) return promise;
    core.unawaited.add(promise);
    const onFulfilled = (): void => void core.unawaited.delete(promise);
    const onRejected = (reason: unknown): void => {
      if (core.unawaited.delete(promise)) core.unhandled.set(promise, reason);
    };
    internally(() => then.call(promise, onFulfilled, onRejected));
    return promise;
  };
  const wrap = (owner: object, name: string, around: (original: Method) => Method): void =>
    void Reflect.set(owner, name, around(Reflect.get(owner, name)));

  // `await` does not call `then`, but the language has it read the promise's `constructor`.
  Object.defineProperty(Native.prototype, "constructor", {
    get(this: Promise<unknown>) {
      if (!isInternal) handle(this);
      return Native;
    },
  });
  wrap(Native.prototype, "then", (original) => {
    return function (...args) {
      handle(this as Promise<unknown>);
      const next = original.apply(this, args);
      return isCombining ? next : track(next);
    };
  });

  const Tracked: PromiseConstructor = new Proxy(Native, {
    construct(_, args, target) {
      core.promiseDepth++;
      try {
        return track(Reflect.construct(Native, args, target));
      } finally {
        core.promiseDepth--;
      }
    },
  });
  wrap(Native, "resolve", (original) => {
    return function (value) {
      const promise = internally(() => original.call(this === Tracked ? Native : this, value));
      return promise === value ? promise : track(promise);
    };
  });
  for (const name of ["all", "allSettled", "any", "race"]) {
    wrap(Native, name, (original) => {
      return function (given) {
        // A generator is the script's own code, so it runs before `isCombining` is set.
        const items = Symbol.iterator in Object(given) ? [...(given as Iterable<unknown>)] : given;
        isCombining = true;
        try {
          return track(original.call(this === Tracked ? Native : this, items));
        } finally {
          isCombining = false;
        }
      };
    });
  }
  const asyncGenerator: object = Object.getPrototypeOf(async function* () {}).prototype;
  for (const name of ["next", "return", "throw"]) {
    wrap(asyncGenerator, name, (original) => {
      return function (...args) {
        return track(original.apply(this, args));
      };
    });
  }
  return { Promise: Tracked, __track: track };
}
