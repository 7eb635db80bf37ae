import { shownPath } from "../../model/paths.js";
import { realPath } from "../../platform/paths.js";
import type { Registration, Word } from "../../setup/register.js";
import { command, refuseWithout } from "../command.js";
import {
  JSON_FLAG,
  limitsOf,
  MODE_FLAGS,
  modeOf,
  OUT_FLAG,
  POLICY_FLAGS,
  projectOf,
  SANDBOX_FLAGS,
  SELECTION_FLAGS,
  type ProjectArguments,
} from "../flags.js";
import { note, print, printJson } from "../terminal.js";

/** These flags are written into the host's entry, for `serve` to read. */
const PASSED_ON = [MODE_FLAGS, SELECTION_FLAGS, POLICY_FLAGS, SANDBOX_FLAGS];
const PATH_FLAGS = new Set<string>(["used-by", "audit"] satisfies (keyof ProjectArguments["flags"])[]);

export const register = command({
  usage: "HOST",
  summary: "Add our serve command, or an exported server, to a host's config.",
  takes: [1, 1],
  groups: [
    {
      title: "Options",
      flags: {
        ...OUT_FLAG,
        scope: {
          value: "SCOPE",
          choices: ["project", "user"],
          help: "project (default, where the host has one) or user",
        },
        name: { value: "NAME", help: "The entry's name (default: mcp-project)" },
        exported: { value: "DIR", help: "Register this exported server" },
        remove: { help: "Take the entry out" },
        "dry-run": { help: "Say what would change, and write nothing" },
        ...JSON_FLAG,
      },
    },
    MODE_FLAGS,
    SELECTION_FLAGS,
    POLICY_FLAGS,
    SANDBOX_FLAGS,
  ],
  examples: [
    "register claude-code --mode code",
    "register gemini --scope user --read-only",
    "register cursor --remove",
  ],

  async run(args) {
    const { flags } = args;
    const { exported, scope } = flags;
    if (exported !== undefined) refuseWithout(flags, "a tree, and not --exported", PASSED_ON);
    const [{ hostNamed }, { exportedName }, { exportedCommand, serveCommand }] = await Promise.all([
      import("../../hosts/host-files.js"),
      import("../../export/manifest.js"),
      import("../../setup/serve-command.js"),
    ]);
    const host = hostNamed(args.positionals[0] ?? "");
    const name = flags.name ?? (exported === undefined ? "mcp-project" : exportedName(exported));
    const request: Registration = { host, name, scope, dryRun: flags["dry-run"] };
    if (flags.remove) return registerAndSay(request, flags.json);
    if (exported !== undefined) return registerAndSay({ ...request, ...exportedCommand(exported) }, flags.json);

    const project = await projectOf(args, {}, limitsOf(flags));
    const read = modeOf(flags) === "build" ? { servers: [], all: [] } : await project.read();
    const words = args.given
      .filter((flag) => PASSED_ON.some((group) => flag.name in group.flags))
      .flatMap(({ name, value }): Word[] => [
        `--${name}`,
        ...(PATH_FLAGS.has(name) ? [{ path: realPath(value) }] : value ? [value] : []),
      ]);
    return registerAndSay({ ...request, ...serveCommand(read, project.config, words) }, flags.json);
  },
});

async function registerAndSay(request: Registration, asJson = false): Promise<number> {
  const { file, outcome, entry } = (await import("../../setup/register.js")).register(request);
  const { name, host, dryRun, variables = [] } = request;
  if (asJson) printJson({ file, name, outcome, entry });
  else if (dryRun) {
    const text =
      file.endsWith(".toml") && entry
        ? (await import("smol-toml")).stringify(entry)
        : JSON.stringify(entry, undefined, 2);
    print(`${shownPath(file)}: ${name} would be ${outcome}.${entry ? `\n${text}` : ""}`);
  } else
    print(
      `${shownPath(file)}: ${name} is ${outcome}.${outcome === "unchanged" ? "" : ` Restart ${host.title} to see it.`}`,
    );
  if (request.command && variables.length > 0 && host.lacksShellVariables)
    note(
      `${host.title} does not pass on your shell's variables. Add those that you use to the entry's "env": ${variables.join(", ")}.`,
    );
  return 0;
}
