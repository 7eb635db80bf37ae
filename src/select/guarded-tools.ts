import { ProjectError } from "../model/errors.js";
import type { Server } from "../model/server.js";
import { filterServers, qualifiedNames } from "./filter.js";
import { didYouMean } from "./nearest.js";

/** The tools that `--confirm` names, each as `server/function`. */
export function guardedTools(all: readonly Server[], globs: readonly string[] = []): Set<string> {
  return new Set(
    globs.flatMap((glob) => {
      const names = qualifiedNames(filterServers(all, { include: [glob] }));
      // A guard that guards nothing is worse than none.
      if (names.length > 0) return names;
      throw new ProjectError(
        "usage",
        `--confirm ${JSON.stringify(glob)} matches no tool.`,
        didYouMean(glob, qualifiedNames(all), "`mcp-project inspect` lists the tools."),
      );
    }),
  );
}
