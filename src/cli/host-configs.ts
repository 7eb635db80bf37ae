import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readConfigFile } from "../hosts/config-file.js";
import { hostNamed, projectFileOf, USER_CONFIG, userFileOf } from "../hosts/host-files.js";
import { HOSTS } from "../hosts/hosts.js";
import { ownServeArguments } from "../hosts/own-entry.js";
import { readText } from "../platform/disk.js";
import { ProjectError } from "../model/errors.js";
import { oneOf } from "../model/output.js";
import { portablePath } from "../model/paths.js";
import type { Source } from "../model/source.js";
import { note } from "./terminal.js";

/** The config that `--from HOST[:SCOPE]` means, as the lock file records it. */
export function hostConfig(value: string, fromTree: (path: string) => string): string {
  const [name = "", scope] = value.split(":");
  const host = hostNamed(name);
  const wanted = scope === undefined ? undefined : oneOf("The scope of --from", scope, ["project", "user"]);
  const own = projectFileOf(host, ".");
  const isProject =
    own !== undefined && (wanted === "project" || (!wanted && listsServers(own) && !holdsOnlyOurEntry(own)));
  const file = isProject ? own : userFileOf(host, process.env);
  if (!existsSync(file)) {
    const places = own === undefined || wanted ? file : `${own} or ${file}`;
    throw new ProjectError(
      "bad-input",
      `${host.title} lists no MCP servers in ${places}.`,
      "Add one there, or name a file with --config.",
    );
  }
  note(`Using the servers of ${file}.`);
  return isProject ? fromTree(own) : USER_CONFIG + host.id;
}

/** The project's own MCP config, for a first run with no source. */
export function projectSources(treeDir: string): Source[] {
  const path = HOSTS.flatMap(({ projectFiles }) => projectFiles).find(listsServers);
  if (path === undefined) return [];
  note(`Using the servers of ${path}.`);
  return [{ kind: "mcp", target: { via: "config", path: portablePath(treeDir, path) } }];
}

/** Several hosts keep all their settings in one file, which need name no server. */
function listsServers(path: string): boolean {
  return (
    existsSync(path) &&
    (path.endsWith("mcp.json") || /mcp_?servers|context_servers|"mcp"/i.test(readText(resolve(path), "config")))
  );
}

/** As after `register`, which must not hide the user's own servers. */
function holdsOnlyOurEntry(path: string): boolean {
  return [...readConfigFile(resolve(path)).entries.values()].every(ownServeArguments);
}
