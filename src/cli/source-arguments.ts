import { parseCommand, splitCommand } from "../platform/command-line.js";
import type { ProtocolEra } from "../model/connection.js";
import { ProjectError } from "../model/errors.js";
import { compareText } from "../model/json.js";
import { assertFolderName } from "../model/names.js";
import { oneOf } from "../model/output.js";
import { portablePath } from "../model/paths.js";
import { isFetched, type LocatedSource, type Source } from "../model/source.js";
import { valueOf, type Arguments, type GivenFlag } from "./arguments.js";
import { parseHeaders } from "./header-arguments.js";
import { hostConfig } from "./host-configs.js";

/** A source flag with the flags that belong to it. */
interface SourceGroup extends GivenFlag {
  companions: GivenFlag[];
}

/** What a source is made from. Paths are as typed. */
interface Given {
  value: string;
  folder: string | undefined;
  headers: Record<string, string> | undefined;
  baseUrl: string | undefined;
  credentials: string[] | undefined;
  era: ProtocolEra | undefined;
  /** The words after `--`. */
  words: string[];
  fromTree(path: string): string;
}

/** The flags that can belong to a source flag, and the source that they make. */
interface SourceFlag {
  takes: string[];
  make(given: Given): Source;
}

const SOURCES: Record<string, SourceFlag> = {
  url: {
    takes: ["folder", "header"],
    make: ({ value, headers, folder, era }) => ({
      kind: "mcp",
      target: { via: "url", url: value, headers },
      folder,
      era,
    }),
  },
  stdio: {
    takes: ["folder"],
    make({ value, words, folder, era, fromTree }) {
      const command = parseCommand([...(value ? splitCommand(value) : []), ...words]);
      return { kind: "mcp", target: { via: "stdio", ...command, cwd: fromTree(".") }, folder, era };
    },
  },
  config: {
    takes: ["folder"],
    make: ({ value, folder, era, fromTree }) => ({
      kind: "mcp",
      target: { via: "config", path: fromTree(value) },
      folder,
      era,
    }),
  },
  from: {
    takes: ["folder"],
    make: ({ value, folder, era, fromTree }) => ({
      kind: "mcp",
      target: { via: "config", path: hostConfig(value, fromTree) },
      folder,
      era,
    }),
  },
  openapi: located("openapi", "header", "base-url", "credential"),
  graphql: located("graphql", "header", "base-url"),
  routes: located("routes", "header", "base-url"),
  commands: located("commands"),
  workflows: located("workflows"),
};

function located(kind: LocatedSource["kind"], ...takes: string[]): SourceFlag {
  return {
    takes: ["folder", ...takes],
    make({ value, folder, headers, baseUrl, credentials, fromTree }) {
      return {
        kind,
        location: isFetched({ location: value }) ? value : fromTree(value),
        folder,
        headers,
        baseUrl,
        credentials,
      };
    },
  };
}

export function sourcesOf(args: Arguments, treeDir: string): Source[] {
  const groups = groupFlags(args.flags);
  const lastStdio = groups.findLast(({ name }) => name === "stdio");
  if (args.rest.length > 0 && !lastStdio) {
    throw new ProjectError(
      "usage",
      "What follows -- is a server's command.",
      "Put --stdio before it: --stdio -- node server.js",
    );
  }
  const protocol = valueOf(args, "protocol");
  const era = protocol === undefined ? undefined : oneOf("--protocol", protocol, ["legacy", "modern"]);
  if (era && groups.length === 0)
    throw new ProjectError("usage", "--protocol needs a source.", "Give it with --url, --stdio or --config.");

  return groups.flatMap((group) => {
    const all = (name: string): string[] =>
      group.companions.filter((flag) => flag.name === name).map(({ value }) => value);
    const one = (name: string): string | undefined => {
      if (all(name).length <= 1) return all(name)[0];
      throw new ProjectError(
        "usage",
        `One source has two --${name} flags.`,
        "Put each after the source that it is for.",
      );
    };
    const folder = one("folder");
    if (folder !== undefined) assertFolderName(folder);
    const given: Given = {
      value: group.value,
      folder,
      headers: all("header").length > 0 ? parseHeaders(all("header")) : undefined,
      baseUrl: one("base-url"),
      credentials: all("credential").length > 0 ? all("credential").sort(compareText) : undefined,
      era,
      words: group === lastStdio ? args.rest : [],
      fromTree: (path) => portablePath(treeDir, path),
    };
    return SOURCES[group.name]?.make(given) ?? [];
  });
}

function groupFlags(flags: readonly GivenFlag[]): SourceGroup[] {
  const groups = flags.flatMap((flag, position) =>
    Object.hasOwn(SOURCES, flag.name) ? [{ ...flag, position, companions: [] as GivenFlag[] }] : [],
  );
  for (const [position, flag] of flags.entries()) {
    const kinds = Object.keys(SOURCES).filter((name) => SOURCES[name]?.takes.includes(flag.name));
    if (kinds.length === 0) continue;
    const takers = groups.filter(({ name }) => kinds.includes(name));
    const owner = takers.length === 1 ? takers[0] : takers.findLast((taker) => taker.position < position);
    if (!owner)
      throw new ProjectError(
        "usage",
        `--${flag.name} belongs to no source.`,
        `Put it after the --${kinds.join(" or --")} that it is for.`,
      );
    owner.companions.push(flag);
  }
  return groups;
}
