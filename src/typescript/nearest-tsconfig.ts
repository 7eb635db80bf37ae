import { dirname } from "node:path";
import { createPathsMatcher, getTsconfig, type TsConfigResult } from "get-tsconfig";

/** The tsconfig.json at or above a script, with `extends` applied. The check and the loader must agree on it. */
export function nearestTsconfig(script: string): TsConfigResult | undefined {
  try {
    return getTsconfig(dirname(script)) ?? undefined;
  } catch {
    // It often extends a package that is not installed yet, which need not stop a script that uses none of it.
    return undefined;
  }
}

/** Gives the absolute paths that `paths` and `baseUrl` let a specifier stand for. */
export function aliasesIn(tsconfig: TsConfigResult | undefined): (specifier: string) => string[] {
  try {
    return (tsconfig && createPathsMatcher(tsconfig)) ?? (() => []);
  } catch {
    // Malformed `paths` matter only to a script that uses them, and its import then fails by name.
    return () => [];
  }
}
