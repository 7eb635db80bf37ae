import type { Warn } from "../../model/errors.js";
import { compareText } from "../../model/json.js";
import { foldCase, shortHash, typeName } from "../../model/names.js";
import type { Server } from "../../model/server.js";
import { tally } from "../../model/tally.js";
import { normaliseServer, type ToolShapes } from "../../schema/types/normalise.js";
import { fingerprint, type Definition } from "../../schema/types/type-node.js";
import { shareDefinitions, type Users } from "../../schema/types/share.js";

export type NameOf = (definition: Definition) => string;

/** The types of a server and their names, settled before anything prints. */
export interface TypePlan {
  tools: ToolShapes[];
  users: Map<Definition, Users>;
  /** Unique in the server, ignoring case, so that one index can export them all and each can name a file. */
  nameOf: NameOf;
}

/** The globals and imports that generated files use, and the file names that Windows refuses. */
const RESERVED = /^(Array|Blob|CallOptions|Object|Promise|Record|T|con|prn|aux|nul|com\d|lpt\d)$/i;
/** At three bytes a character, a name and its suffix still fit a file name. */
const MAX_LABEL_LENGTH = 72;

export function planTypes(server: Server, warn: Warn): TypePlan {
  const tools = normaliseServer(server, warn);
  const users = shareDefinitions(tools);
  const names = nameDefinitions(tools, users);
  return { tools, users, nameOf: (definition) => names.get(definition) ?? "unknown" };
}

function nameDefinitions(tools: ToolShapes[], users: Map<Definition, Users>): Map<Definition, string> {
  const names = new Map<Definition, string>();
  const taken = new Set<string>();
  const functions = new Set(tools.map(({ tool }) => tool.function));
  const claim = (definition: Definition, name: string): void => {
    if (names.has(definition) || taken.has(foldCase(name)) || functions.has(name)) return;
    names.set(definition, name);
    taken.add(foldCase(name));
  };
  const repeats = new Map<string, number>();
  const claimWithSuffix = (definition: Definition, stem: string): void => {
    if (names.has(definition)) return;
    // From the content, so that the name outlasts changes to other tools.
    const content = definition.label + fingerprint(definition.shape, ({ label }) => label);
    const name = `${stem}_${shortHash(content)}`;
    while (!names.has(definition)) {
      const count = (repeats.get(name) ?? 0) + 1;
      repeats.set(name, count);
      claim(definition, count === 1 ? name : `${name}${count}`);
    }
  };

  for (const { tool, input, output } of tools) {
    for (const [root, suffix] of [
      [input, "Input"],
      [output, "Output"],
    ] as const) {
      if (!root) continue;
      claim(root, toolStem(tool.function) + suffix);
      claimWithSuffix(root, toolStem(tool.function) + suffix);
    }
  }

  const wishes = [...users]
    .filter(([definition]) => !names.has(definition))
    .map(([definition, user]) => ({ definition, user, wish: wishOf(definition) }))
    .sort((a, b) => compareText(a.definition.label, b.definition.label));
  // The server's own definitions choose first, then shared ones. Among equals, a contested name goes to none.
  const ranks = [
    wishes.filter(({ definition }) => definition.origin === "server"),
    wishes.filter(({ user }) => user === "several"),
    wishes,
  ];
  for (const rank of ranks) {
    const rivals = tally(rank.map(({ wish }) => foldCase(wish)));
    for (const { definition, wish } of rank) {
      if (rivals.get(foldCase(wish)) === 1 || (definition.origin === "server" && wish === definition.label))
        claim(definition, wish);
    }
  }
  for (const { definition, user, wish } of wishes) {
    if (user !== "several") claim(definition, toolStem(user.tool.function) + wish);
    claimWithSuffix(definition, wish);
  }
  return names;
}

function toolStem(functionName: string): string {
  return functionName.replace(/^[a-z]/, (first) => first.toUpperCase());
}

function wishOf({ label }: Definition): string {
  const name = typeName(label).slice(0, MAX_LABEL_LENGTH);
  return RESERVED.test(name) ? `${name}Type` : name;
}
