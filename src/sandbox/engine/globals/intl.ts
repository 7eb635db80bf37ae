import type { Core, Globals } from "./core.js";

/** QuickJS has no Intl. These classes hold only their locales and options, and intl-helpers.ts does the work. */
export const intlGlobals: Globals = { install: installIntl, lazy: ["Intl"], types: "" };

/** The built-in methods that depend on the locale, for which QuickJS ignores it. The language's library types them. */
export const localeMethods: Globals = { install: installMethods, types: "" };

function installIntl({ host }: Core): Record<string, unknown> {
  const METHODS = {
    Collator: "compare",
    DateTimeFormat: "format formatToParts formatRange formatRangeToParts",
    DisplayNames: "of",
    ListFormat: "format formatToParts",
    NumberFormat: "format formatToParts formatRange formatRangeToParts",
    PluralRules: "select selectRange",
    RelativeTimeFormat: "format formatToParts",
    Segmenter: "segment",
  };
  // JSON has no NaN, -0, bigint or undefined, so each argument is sent as its type and its text.
  const tagged = (given: unknown): [string, unknown] => {
    const value = given instanceof Date ? given.getTime() : given;
    if (typeof value === "object" && value && Symbol.iterator in value) return ["list", [...(value as string[])]];
    return [typeof value, Object.is(value, -0) ? "-0" : String(value)];
  };
  const segments = (input: string, parts: { index: number }[]): object => {
    const all = parts.map((part) => ({ ...part, input }));
    return {
      [Symbol.iterator]: () => all.values(),
      containing: (at = 0) => (at < input.length ? all.findLast(({ index }) => index <= at) : undefined),
    };
  };

  const classes = Object.entries(METHODS).map(([kind, methods]) => {
    function Formatter(locales?: unknown, options?: object): object {
      const made = [kind, locales, { ...options }];
      const resolved = host<object>("intl", made, "resolvedOptions", []);
      const formatter = Object.assign(Object.create(Formatter.prototype), { resolvedOptions: () => ({ ...resolved }) });
      for (const method of methods.split(" ")) {
        formatter[method] = (...args: unknown[]): unknown => {
          const result = host<never>("intl", made, method, args.slice(0, 2).map(tagged));
          return method === "segment" ? segments(String(args[0]), result) : result;
        };
      }
      return formatter;
    }
    Formatter.supportedLocalesOf = (locales: unknown): unknown => host("supportedLocales", kind, locales);
    return [kind, Formatter];
  });

  class Locale {
    readonly #tags: Record<"tag" | "maximal" | "minimal", string>;
    constructor(tag: unknown, options?: object) {
      const [tags, parts] = host<[never, object]>("locale", String(tag), options ?? {});
      this.#tags = tags;
      Object.assign(this, parts);
    }
    maximize(): Locale {
      return new Locale(this.#tags.maximal);
    }
    minimize(): Locale {
      return new Locale(this.#tags.minimal);
    }
    toString(): string {
      return this.#tags.tag;
    }
    toJSON(): string {
      return this.#tags.tag;
    }
  }
  return {
    Intl: {
      ...Object.fromEntries(classes),
      Locale,
      getCanonicalLocales: (locales: unknown) => host("canonicalLocales", locales),
      supportedValuesOf: (key: string) => host("supportedValues", key),
    },
  };
}

function installMethods({ host, bridge }: Core): Record<string, unknown> {
  const define = (prototype: object, name: string, value: (this: never, ...args: never[]) => unknown): void =>
    void Object.defineProperty(prototype, name, { value, writable: true, configurable: true });

  for (const { prototype } of [Number, BigInt]) {
    define(prototype, "toLocaleString", function (this: number, locales: unknown, options: unknown) {
      const value = this.valueOf();
      const text = Object.is(value, -0) ? "-0" : String(value);
      return host("intl", ["NumberFormat", locales, options], "format", [[typeof value, text]]);
    });
  }
  // The last two are here because QuickJS leaves out the name of the time zone.
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString", "toString", "toTimeString"]) {
    define(Date.prototype, name, function (this: Date, locales: unknown, options: unknown) {
      return host("dateText", name, String(this.getTime()), locales, options);
    });
  }
  define(
    String.prototype,
    "localeCompare",
    function (this: string, other: unknown, locales: unknown, options: unknown) {
      const [left, right] = [String(this), String(other)];
      // A sort compares very often, so the usual case skips JSON. The bridge would end a text at a NUL.
      if (locales === undefined && options === undefined && !left.includes("\0") && !right.includes("\0"))
        return Number(bridge("compare", left, right));
      const texts = [left, right].map((text) => ["string", text]);
      return host("intl", ["Collator", locales, options], "compare", texts);
    },
  );
  for (const name of ["toLocaleUpperCase", "toLocaleLowerCase"]) {
    define(String.prototype, name, function (this: string, locales: unknown) {
      return host(name, String(this), locales);
    });
  }
  for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
    define(prototype, "toLocaleString", function (this: number[], locales: string, options: object) {
      return Array.from(this, (item) => item?.toLocaleString(locales, options)).join();
    });
  }
  return {};
}
