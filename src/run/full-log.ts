import { inspect, type InspectOptions } from "node:util";

const LIMITS = ["depth", "maxArrayLength", "maxStringLength"] as const;

/**
 * Makes `console.log` print data whole, where Node would print `[Object]` or `... 900 more items`. A limit that the
 * script sets itself is kept. So are Node's limits for `console.error`, since an error can hold a whole request.
 */
export function logInFull(): void {
  const nodes = { ...inspect.defaultOptions };
  for (const method of ["log", "info", "debug"] as const) {
    const print = console[method].bind(console);
    console[method] = (...values: unknown[]): void => {
      const lifted = LIMITS.filter((limit) => inspect.defaultOptions[limit] === nodes[limit]);
      const setLimits = (to: InspectOptions): void => {
        for (const limit of lifted) inspect.defaultOptions[limit] = to[limit] ?? Infinity;
      };
      setLimits({});
      try {
        print(...values);
      } finally {
        setLimits(nodes);
      }
    };
  }
}
