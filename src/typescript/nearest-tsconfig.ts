import { dirname } from "node:path";
import { createPathsMatcher, getTsconfig, type TsConfigResult } from "get-tsconfig";
import type { Aliases } from "./resolve-import.js";

/** Finds the tsconfig.json at or above a script and applies `extends`. The type check and the loader both use it. */
export function nearestTsconfig(script: string): TsConfigResult | undefined {
  try {
    return getTsconfig(dirname(script)) ?? undefined;
  } catch {
    // It often extends a package that is not installed yet, which need not stop a script that uses none of it.
    return undefined;
  }
}

export function aliasesIn(tsconfig: TsConfigResult | undefined): Aliases {
  try {
    return (tsconfig && createPathsMatcher(tsconfig)) ?? (() => []);
  } catch {
    // Malformed `paths` matter only to a script that uses them, and its import then fails by name.
    return () => [];
  }
}
