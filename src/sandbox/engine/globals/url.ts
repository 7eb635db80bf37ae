import type { Core, Globals } from "./core.js";

export const urlGlobals: Globals = {
  install,
  lazy: ["URL", "URLSearchParams"],
  types: `
declare class URLSearchParams {
  constructor(given?: string | Record<string, string> | string[][] | URLSearchParams);
  readonly size: number; get(name: string): string | null; getAll(name: string): string[]; has(name: string): boolean;
  set(name: string, value: string): void; append(name: string, value: string): void; delete(name: string): void; sort(): void;
  keys(): string[]; values(): string[]; entries(): [string, string][]; [Symbol.iterator](): Iterator<[string, string]>;
  forEach(callback: (value: string, name: string) => void): void;
}
interface URL extends Record<"href" | "origin" | "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash", string> {}
declare class URL {
  constructor(address: string | URL, base?: string | URL);
  static canParse(address: string | URL, base?: string | URL): boolean;
  readonly searchParams: URLSearchParams;
}`,
};

/** These two classes hold only text. For each method, the host builds a real object from that text. */
function install({ host }: Core): Record<string, unknown> {
  class URLSearchParams {
    #text: string;
    readonly #onChange: ((text: string) => void) | undefined;
    constructor(given: unknown = "", onChange?: (text: string) => void) {
      this.#text = host<[string]>("query", given instanceof URLSearchParams ? String(given) : given, [])[0];
      this.#onChange = onChange;
    }
    static {
      for (const method of "append delete get getAll has set sort entries keys values".split(" ")) {
        Object.defineProperty(this.prototype, method, {
          value(this: URLSearchParams, ...args: unknown[]) {
            const [text, result] = host<[string, unknown]>("query", this.#text, [method, ...args.map(String)]);
            if (text !== this.#text) this.#onChange?.(text);
            this.#text = text;
            return result;
          },
        });
      }
    }
    declare entries: () => [string, string][];
    get size(): number {
      return this.entries().length;
    }
    forEach(callback: (value: string, name: string, query: this) => void): void {
      for (const [name, value] of this.entries()) callback(value, name, this);
    }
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
      this.#parts = host("url", [String(address), base && String(base)]);
    }
    static canParse(address: unknown, base?: unknown): boolean {
      try {
        return Boolean(new URL(address, base));
      } catch {
        return false;
      }
    }
    static {
      for (const part of "href origin protocol username password host hostname port pathname search hash".split(" ")) {
        Object.defineProperty(this.prototype, part, {
          get(this: URL) {
            return this.#parts[part];
          },
          set(this: URL, value: unknown) {
            this.#parts = host("url", [this.#parts.href, null, part, String(value)]);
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
  return { URL, URLSearchParams };
}
