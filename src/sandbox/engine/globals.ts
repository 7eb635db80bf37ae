/** The only function through which the engine reaches the host. It takes and returns only text. */
export type Bridge = (action: string, first?: string, second?: string) => string;

export interface Inside {
  run(program: () => Promise<unknown>): void;
  /** Delivers the result of a call, or fires a timer. */
  settle(id: number, json: string): void;
}

/** Its source text is evaluated inside the engine, so it must not refer to anything outside itself. */
export function installGlobals(bridge: Bridge, names: string[]): Inside {
  const { parse, stringify } = JSON;
  const waiting = new Map<number, (reply: { value?: unknown; error?: object }) => void>();
  let lastId = 0;
  const plain = (_: string, value: unknown): unknown => {
    if (typeof value === "bigint") return String(value);
    if (value instanceof Error) return { ...value, name: value.name, message: value.message };
    return value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
  };
  const shown = (value: unknown): string => {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value, plain) : String(value);
    } catch {
      return "[circular]";
    }
  };

  const clone = (value: unknown, copies: Map<unknown, unknown>): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value))
      return Reflect.construct(value.constructor, [value]);
    if (value instanceof Map || value instanceof Set)
      return Reflect.construct(value.constructor, [clone([...value], copies)]);
    const copy = Array.isArray(value) ? [] : {};
    copies.set(value, copy);
    const entries = Object.entries(value).map(([key, item]) => [key, clone(item, copies)]);
    return Object.assign(copy, Object.fromEntries(entries));
  };

  class ToolError extends Error {}
  const remote =
    (name: string) =>
    (...args: unknown[]) =>
      new Promise((resolve, reject) => {
        // The error is created here so that its stack names the line of the call.
        const failure = new ToolError();
        const json = stringify(args.slice(0, args.findLastIndex((one) => one !== undefined) + 1), plain);
        waiting.set(++lastId, ({ value, error }) => (error ? reject(Object.assign(failure, error)) : resolve(value)));
        bridge("call", `${lastId} ${name}`, json);
      });
  const servers: Record<string, Record<string, unknown>> = Object.create(null);
  for (const name of names) {
    const cut = name.indexOf("/");
    const owner: Record<string, unknown> = cut < 0 ? globalThis : (servers[name.slice(0, cut)] ??= Object.create(null));
    owner[name.slice(cut + 1)] = remote(name);
  }

  const timer =
    (repeats: boolean) =>
    (callback: (...args: unknown[]) => void, ms = 0, ...args: unknown[]) => {
      const id = ++lastId;
      const arm = (): void => {
        waiting.set(id, () => {
          if (repeats) arm();
          callback(...args);
        });
        bridge("timer", String(id), String(ms));
      };
      arm();
      return id;
    };
  const clear = (id: number): void => void (waiting.delete(id) && bridge("clear", String(id)));
  const log = (...values: unknown[]): void => void bridge("log", values.map(shown).join(" "));

  // These two classes hold only text. For each method, the host builds a real object from that text.
  class URLSearchParams {
    #text: string;
    readonly #onChange: ((text: string) => void) | undefined;
    constructor(given: unknown = "", onChange?: (text: string) => void) {
      const init = given instanceof URLSearchParams ? String(given) : given;
      this.#text = parse(bridge("query", stringify(init), '["size"]'))[0];
      this.#onChange = onChange;
    }
    static {
      for (const method of "append delete get getAll has set sort entries keys values".split(" ")) {
        Object.defineProperty(this.prototype, method, {
          value(this: URLSearchParams, ...args: unknown[]) {
            const step = stringify([method, ...args.map(String)]);
            const [text, result] = parse(bridge("query", stringify(this.#text), step));
            if (text !== this.#text) this.#onChange?.(text);
            this.#text = text;
            return result;
          },
        });
      }
    }
    declare entries: () => [string, string][];
    [Symbol.iterator](): Iterator<[string, string]> {
      return this.entries()[Symbol.iterator]();
    }
    toString(): string {
      return this.#text;
    }
  }
  class URL {
    #parts: Record<string, string>;
    constructor(address: unknown, base?: unknown) {
      this.#parts = parse(bridge("url", stringify([String(address), base && String(base)])));
    }
    static {
      for (const part of "href origin protocol username password host hostname port pathname search hash".split(" ")) {
        Object.defineProperty(this.prototype, part, {
          get(this: URL) {
            return this.#parts[part];
          },
          set(this: URL, value: unknown) {
            this.#parts = parse(bridge("url", stringify([this.#parts.href, null, part, String(value)])));
          },
        });
      }
    }
    declare search: string;
    get searchParams(): URLSearchParams {
      return new URLSearchParams(this.search, (text) => (this.search = text));
    }
    toString(): string | undefined {
      return this.#parts.href;
    }
    toJSON(): string | undefined {
      return this.#parts.href;
    }
  }

  Object.assign(globalThis, {
    servers,
    ToolError,
    URL,
    URLSearchParams,
    console: { log, info: log, warn: log, error: log, debug: log, table: log },
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
    structuredClone: (value: unknown) => clone(value, new Map()),
    btoa: (text: unknown) => parse(bridge("btoa", stringify(String(text)))),
    atob: (text: unknown) => parse(bridge("atob", stringify(String(text)))),
    TextEncoder: class {
      encode(text = ""): Uint8Array {
        const bytes: string = parse(bridge("encode", stringify(String(text))));
        return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
      }
    },
    TextDecoder: class {
      decode(bytes: ArrayBuffer = new ArrayBuffer(0)): string {
        return parse(bridge("decode", `[${new Uint8Array(bytes).join()}]`));
      }
    },
  });

  const fail = (error: unknown): void => {
    if (error instanceof Error) bridge("fail", `${error.name}: ${error.message}`, error.stack);
    else bridge("fail", shown(error), "");
  };
  return {
    run: (program) =>
      void program()
        .then((value) => (typeof value === "function" ? value(servers) : value))
        .then((value) => bridge("end", stringify({ value }, plain)))
        .catch(fail),
    settle(id, json) {
      const callback = waiting.get(id);
      waiting.delete(id);
      try {
        callback?.(parse(json));
      } catch (error) {
        fail(error);
      }
    },
  };
}
