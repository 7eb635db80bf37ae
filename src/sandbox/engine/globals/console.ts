import type { Core, Globals } from "./core.js";

export const consoleGlobals: Globals = {
  install,
  types: `
declare const console: Record<"log" | "info" | "warn" | "error" | "debug" | "table" | "dir" | "trace" | "group" | "groupEnd" | "assert" | "count" | "time" | "timeEnd", (...values: unknown[]) => void>;`,
};

function install({ bridge, show }: Core): Record<string, unknown> {
  const log = (...values: unknown[]): void => void bridge("log", values.map(show).join(" "));
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();
  return {
    console: {
      ...Object.fromEntries(["log", "info", "warn", "error", "debug", "table", "trace"].map((name) => [name, log])),
      dir: (value: unknown) => log(value),
      group: (...label: unknown[]) => void (label.length > 0 && log(...label)),
      groupEnd() {},
      assert: (holds: unknown, ...values: unknown[]) =>
        void (holds || log(`Assertion failed${values.length > 0 ? ":" : ""}`, ...values)),
      count: (label = "default") => log(`${label}:`, counts.set(label, (counts.get(label) ?? 0) + 1).get(label)),
      time: (label = "default") => void starts.set(label, Date.now()),
      timeEnd: (label = "default") => log(`${label}: ${Date.now() - (starts.get(label) ?? Date.now())}ms`),
    },
  };
}
