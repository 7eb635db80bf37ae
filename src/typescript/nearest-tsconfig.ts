import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { createPathsMatcher, getTsconfig, type TsConfigResult } from "get-tsconfig";
import { decodeLossy } from "../model/encoding.js";
import type { Aliases } from "./resolve-import.js";

/** get-tsconfig reads only UTF-8, but it asks its cache for each file first, so the cache gives the decoded text. */
class DecodingCache extends Map<string, unknown> {
  override get(key: string): unknown {
    const path = /^readFileSync:(.*):utf8$/s.exec(key)?.[1];
    return path === undefined ? super.get(key) : decodeLossy(readFileSync(path));
  }
}

/** Finds the tsconfig.json at or above a script and applies `extends`. The type check and the loader both use it. */
export function nearestTsconfig(script: string): TsConfigResult | undefined {
  try {
    return getTsconfig(dirname(script), undefined, new DecodingCache()) ?? undefined;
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
