import { resolve } from "node:path";
import { parseCommand } from "../../platform/command-line.js";
import { behindLinks } from "../../platform/disk.js";
import type { Surroundings } from "../../model/endpoint.js";
import { maskTarget, textsOf, variableMask, type DirectTarget } from "../../secrets/mask.js";
import { homeFolder } from "../../platform/variables.js";
import { pathReplacer } from "./machine-paths.js";

/** A typed target with this machine's folders as placeholders. It still holds its secrets. */
export function portableTarget(target: DirectTarget, { treeDir, env }: Surroundings): DirectTarget {
  if (target.via === "url") return target;
  const workspace = resolve(treeDir, target.cwd);
  // A shell expands $PWD to the path that the user took, through any symbolic link.
  const shellFolder = env.PWD && behindLinks(env.PWD) === behindLinks(workspace) ? env.PWD : undefined;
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
  /** The literals that were taken out, by variable. */
  secrets: Record<string, string>;
}

/** A portable target as the tree may hold it. */
export function recordTarget(portable: DirectTarget, folder: string): RecordedTarget {
  const { mask, secrets } = variableMask(folder, textsOf(portable));
  return { target: maskTarget(portable, mask), secrets };
}
