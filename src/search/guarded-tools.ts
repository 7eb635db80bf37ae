import { ProjectError } from "../model/errors.js";
import { toolIds, type Server } from "../model/server.js";
import { filterServers, nearestToolAdvice } from "./filter.js";

/** Lists the tools that the `--confirm` patterns match, each as `server/wire name`. */
export function toolsToConfirm(all: readonly Server[], globs: readonly string[] = []): Set<string> {
  return new Set(
    globs.flatMap((glob) => {
      const names = toolIds(filterServers(all, { include: [glob] }));
      // A pattern that matches nothing is refused, since the user would believe that some tool is guarded.
      if (names.length > 0) return names;
      throw new ProjectError(
        "usage",
        `--confirm ${JSON.stringify(glob)} matches no tool.`,
        nearestToolAdvice(glob, all),
      );
    }),
  );
}
