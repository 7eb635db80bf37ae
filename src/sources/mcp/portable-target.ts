import { resolve } from "node:path";
import { parseCommand } from "../../platform/command-line.js";
import { resolveLinks } from "../../platform/disk.js";
import type { Surroundings } from "../../model/endpoint.js";
import { maskTarget, textsOf, variableMask, type DirectTarget } from "../../secrets/mask.js";
import { homeFolder } from "../../platform/variables.js";
import { pathReplacer } from "./machine-paths.js";

/** Replaces this machine's folders in a target with placeholders. The result still holds its secrets. */
export function portableTarget(target: DirectTarget, { treeDir, env }: Surroundings): DirectTarget {
  if (target.via === "url") return target;
  const workspace = resolve(treeDir, target.cwd);
  // A shell's $PWD keeps the symbolic links that the user went through, so the folder may be spelled that way.
  const shellFolder = env.PWD && resolveLinks(env.PWD) === resolveLinks(workspace) ? env.PWD : undefined;
  const replace = pathReplacer([
    [workspace, "${workspaceFolder}"],
    [shellFolder, "${workspaceFolder}"],
    [homeFolder(env), "${userHome}"],
  ]);
  const { command, args, env: assigned } = parseCommand([target.command, ...target.args]);
  const variables = Object.entries({ ...target.env, ...assigned }).map(([name, value]) => [name, replace(value)]);
  return {
    via: "stdio",
    command: replace(command),
    args: args.map(replace),
    cwd: target.cwd,
    env: Object.fromEntries(variables),
  };
}

export interface RecordedTarget {
  target: DirectTarget;
  /** The literal secrets that were removed, keyed by the variable that replaces each. */
  secrets: Record<string, string>;
}

/** Replaces a portable target's literal secrets with variables, so that it can be stored in the tree. */
export function recordTarget(portable: DirectTarget, folder: string): RecordedTarget {
  const { mask, secrets } = variableMask(folder, textsOf(portable));
  return { target: maskTarget(portable, mask), secrets };
}
