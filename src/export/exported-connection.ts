import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseEntry } from "../hosts/config-entry.js";
import { readConfigFile } from "../hosts/config-file.js";
import { configPath } from "../hosts/host-files.js";
import type { DirectTarget } from "../secrets/mask.js";
import type { Connection } from "../model/connection.js";
import { ProjectError } from "../model/errors.js";
import { mapTexts } from "../model/json.js";
import { variableName } from "../model/names.js";
import { portablePath } from "../model/paths.js";
import type { Server } from "../model/server.js";
import { recordTarget } from "../sources/mcp/portable-target.js";
import type { SourceContext } from "../sources/source-reader.js";

/** A connection that needs no config file, with its paths from the exported folder. */
export function exportedConnection({ name, connection }: Server, dir: string, context: SourceContext): Connection {
  if (connection.kind !== "mcp") return connection;
  let { target } = connection;
  let base = context.treeDir;
  if (target.via === "client")
    throw new ProjectError(
      "usage",
      `${name} was generated from a connected client, so it has no address.`,
      "Give its --url or --stdio.",
    );
  if (target.via === "config") {
    const config = readConfigFile(configPath(target.path, context), context);
    const entry = parseEntry(config.entries.get(target.entry) ?? {}, `the server ${name}`);
    if (entry.envFile) context.warn(`${name}: put the variables of its envFile in .env.`);
    ({ target } = recordTarget(withoutConfig(entry.target, name, config.inputDefaults), name));
    const literals = Object.entries((target.via === "stdio" && target.env) || {}).flatMap(([key, value]) =>
      value.includes("${") ? [] : key,
    );
    if (target.via === "stdio" && (literals.length > 0 || target.args.some((word) => /^-(?!y$)/.test(word))))
      context.warn(
        `${name}: its arguments${literals.map((key) => `, ${key}`).join("")} and command are copied from ${config.label} into src/tools/${name}/index.ts. If one is a secret, write \${NAME} in its place.`,
      );
    base = config.projectDir;
  }
  if (target.via === "url") return { ...connection, target };
  const cwd = resolve(base, target.cwd.replace("${workspaceFolder}", "."));
  const isLocal = [target.command, ...target.args].some(
    (word) => word.includes("${workspaceFolder}") || existsSync(resolve(cwd, word)),
  );
  if (isLocal)
    context.warn(
      `${name}: its command names files of this machine, which are not exported. Where it moves, mend src/tools/${name}/index.ts.`,
    );
  return { ...connection, target: { ...target, cwd: isLocal ? portablePath(dir, cwd) : "." } };
}

/** What only a config can fill in becomes a variable. */
function withoutConfig(target: DirectTarget, name: string, defaults: ReadonlyMap<string, string>): DirectTarget {
  const rewrite = (whole: string, kind: string, rest: string): string => {
    if (kind === "file") return `\${${variableName(name, basename(rest))}}`;
    const fallback = defaults.get(rest);
    return fallback === undefined || /[{}]/.test(fallback)
      ? whole
      : `\${${variableName("mcp", "input", rest)}:-${fallback}}`;
  };
  return mapTexts(target, (text) => text.replace(/\$\{(file|input):([^{}]+)\}/g, rewrite));
}
