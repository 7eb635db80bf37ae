import { dirname, relative, resolve, sep } from "node:path";
import { isFile } from "../platform/disk.js";

export type ImportTarget =
  /** `rest` is the path within the tree. */
  | { kind: "server"; server: string; rest: string }
  | { kind: "client" }
  | { kind: "file"; path: string }
  /** A package, or anything else that is not the user's code. */
  | { kind: "other" };

/** What an import in the user's own code leads to. The tree need not exist. */
export function importTarget(specifier: string, importer: string, treeDir: string): ImportTarget {
  if (!specifier.startsWith(".")) return { kind: "other" };
  const target = resolve(dirname(importer), specifier);
  const steps = relative(treeDir, target).split(sep);
  const [first = ".."] = steps;
  if (/^client(\.[jt]s)?$/.test(first)) return { kind: "client" };
  if (first !== "..") return { kind: "server", server: first, rest: steps.join("/") };
  const stem = target.replace(/\.m?js$/, "");
  const isCode = (path: string): boolean => /\.m?[jt]s$/.test(path) && isFile(path);
  const path =
    [`${stem}.ts`, `${stem}.mts`, target, `${stem}.js`].find(isCode) ??
    (/\.\w+$/.test(target) ? undefined : [resolve(target, "index.ts")].find(isCode));
  return path === undefined ? { kind: "other" } : { kind: "file", path };
}
