import { commandOf, type Server, type Tool } from "../../model/server.js";
import type { ToolTypes } from "../../schema/types/normalise.js";
import {
  alternativesOf,
  type Definition,
  type ObjectNode,
  type Property,
  type TypeNode,
} from "../../schema/types/type-node.js";
import { propertyKey, stringLiteral } from "./literal.js";
import { planTypes, type NameOf } from "./type-plan.js";

interface View {
  /** Prints a reference to a named type. */
  nameOf: (target: Definition, view: View) => string;
  /** How many levels of nested objects to show. */
  depth: number;
  /** How many members of a union (`choices`) and properties of an object (`keys`) to show. */
  choices: number;
  keys: number;
  /** If it is set, every required property is shown whole, and this says how the optional ones are shown. */
  optional?: OptionalDetail;
}

interface OptionalDetail {
  depth: number;
  keys: number;
  /** Which of them are shown with their type. The others are only named. */
  typed: "all" | "enums" | "none";
}

/** Levels of detail in falling order. A signature uses the first level at which it fits its length limit. */
const DETAIL = [
  { depth: Infinity, choices: Infinity, keys: Infinity },
  { depth: 2, choices: 6, keys: 24 },
  { depth: 1, choices: 6, keys: 24 },
  ...[24, 16, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1, 0].map((keys) => ({ depth: 1, choices: 3, keys })),
];

const OPTIONAL_DETAIL: OptionalDetail[] = [
  { depth: 1, keys: 24, typed: "all" },
  { depth: 0, keys: 24, typed: "all" },
  { depth: 0, keys: 24, typed: "enums" },
  { depth: 0, keys: 16, typed: "none" },
  { depth: 0, keys: 6, typed: "none" },
];
/** The lengths that the parts of a call should fit. Required arguments are shown even if they do not. */
const ARGUMENTS_LENGTH = 260;
const RESULT_LENGTH = 140;
const REQUIRED_CHOICES = 30;
const OPTIONAL_CHOICES = 6;
/** Definitions that use each other several times would expand exponentially, so later references stay names. */
const MOST_EXPANDED = 200;

/** Type names depend on all tools of a server, so they are worked out once per server and cached. */
const plans = new WeakMap<Server, { tools: Map<string, ToolTypes>; nameOf: NameOf }>();

/**
 * Prints a tool on one line, such as `getNote({ id: string, format?: "text" | "html" }): GetNoteOutput`. To fit
 * `maxLength`, it replaces nested objects, long unions and then the last properties with `…`.
 */
export function signatureOf(tool: Tool, server: Server, maxLength = 200): string {
  const command = commandOf(tool);
  if (command !== undefined) return command;
  const { input: node, output, nameOf } = typesOf(tool, server);
  const result = !output ? "unknown" : output.node.kind === "void" ? "void" : nameOf(output);
  const takesNothing = isEmpty(node);
  for (const detail of DETAIL) {
    const line = `${tool.function}(${takesNothing ? "" : inline(node, { ...detail, nameOf })}): ${result}`;
    if (line.length <= maxLength) return line;
  }
  const shortest = `${tool.function}(${takesNothing ? "" : "…"}): ${result}`;
  return shortest.length <= maxLength ? shortest : `${shortest.slice(0, Math.max(0, maxLength - 1))}…`;
}

/** Prints a tool on one line with no type left to look up: every required argument at any depth, and its result. */
export function callOf(tool: Tool, server: Server): string {
  const { input, output, nameOf } = typesOf(tool, server);
  const print = (node: TypeNode, view: Omit<View, "nameOf">): string =>
    inline(node, { ...view, nameOf: expanding(nameOf) });
  const args = isEmpty(input)
    ? ""
    : firstToFit(ARGUMENTS_LENGTH, OPTIONAL_DETAIL, (optional) =>
        print(input, { depth: Infinity, choices: REQUIRED_CHOICES, keys: Infinity, optional }),
      );
  const result = output ? firstToFit(RESULT_LENGTH, DETAIL.slice(1), (view) => print(output.node, view)) : "unknown";
  return `${tool.function}(${args}): ${result}`;
}

export function inputOf(tool: Tool, server: Server): TypeNode {
  return typesOf(tool, server).input;
}

function typesOf(tool: Tool, server: Server): { input: TypeNode; output: ToolTypes["output"]; nameOf: NameOf } {
  let plan = plans.get(server);
  if (!plan) {
    const { tools, nameOf } = planTypes(server, () => {});
    plan = { tools: new Map(tools.map((types) => [types.tool.name, types])), nameOf };
    plans.set(server, plan);
  }
  const types = plan.tools.get(tool.name);
  if (!types) return typesOf(tool, { ...server, tools: [tool] });
  return { input: resolved(types.input.node), output: types.output, nameOf: plan.nameOf };
}

function resolved(node: TypeNode): TypeNode {
  while (node.kind === "reference") node = node.target.node;
  return node;
}

function isEmpty(node: TypeNode): boolean {
  return node.kind === "object" && !node.properties[0] && (node.openByDefault || node.rest?.kind === "never");
}

/** Prints at each level of detail until the text fits. If none does, it gives the last. */
function firstToFit<T>(length: number, levels: readonly T[], print: (level: T) => string): string {
  let text = "";
  for (const level of levels) if ((text = print(level)).length <= length) break;
  return text;
}

/** Prints a reference as the type that it names, except inside that type itself. */
function expanding(nameOf: NameOf): View["nameOf"] {
  const open = new Set<Definition>();
  // Optional parts are counted apart, so that they cannot use up what the required ones need.
  const expanded = { required: 0, other: 0 };
  return (target, view) => {
    if (open.has(target) || ++expanded[view.optional ? "required" : "other"] > MOST_EXPANDED) return nameOf(target);
    open.add(target);
    const text = inline(target.node, view);
    open.delete(target);
    return "members" in target.node ? `(${text})` : text;
  };
}

function inline(node: TypeNode, view: View): string {
  const operand = (part: TypeNode): string => ("members" in part ? `(${inline(part, view)})` : inline(part, view));
  switch (node.kind) {
    case "literal":
      return typeof node.value === "string" ? stringLiteral(node.value) : String(node.value);
    case "reference":
      return view.nameOf(node.target, view);
    case "blob":
      return "Blob";
    case "array":
      return `${operand(node.items)}[]`;
    case "tuple": {
      const items = node.items.map((item, at) => (at < node.required ? inline(item, view) : `${operand(item)}?`));
      return `[${items.concat(node.rest ? `...${operand(node.rest)}[]` : []).join(", ")}]`;
    }
    case "object":
      return inlineObject(node, view);
    case "union":
      return [...new Set(upTo(view.choices, node.members, operand))].join(" | ");
    case "intersection":
      return node.members.map(operand).join(" & ");
    default:
      return node.kind;
  }
}

function inlineObject({ properties, rest }: ObjectNode, view: View): string {
  if (properties.length === 0) return rest ? `Record<string, ${inline(rest, view)}>` : "{}";
  if (view.optional) return inlineArguments(properties, view, view.optional);
  if (view.depth === 0 || view.keys === 0) return "{…}";
  const inner = { ...view, depth: view.depth - 1 };
  const members = upTo(
    view.keys,
    properties,
    ({ key, node, required }) => `${propertyKey(key)}${required ? "" : "?"}: ${inline(node, inner)}`,
  );
  if (rest && properties.length <= view.keys) members.push("…");
  return `{ ${members.join(", ")} }`;
}

function inlineArguments(properties: Property[], view: View, { depth, keys, typed }: OptionalDetail): string {
  const isEnum = (node: TypeNode): boolean => alternativesOf(resolved(node)).some(({ kind }) => kind === "literal");
  const brief: View = { nameOf: view.nameOf, depth, keys, choices: OPTIONAL_CHOICES };
  const required = properties
    .filter((property) => property.required)
    .map(({ key, node }) => `${propertyKey(key)}: ${inline(node, view)}`);
  const optional = upTo(
    keys,
    properties.filter((property) => !property.required),
    ({ key, node }) =>
      `${propertyKey(key)}?${typed === "all" || (typed === "enums" && isEnum(node)) ? `: ${inline(node, brief)}` : ""}`,
  );
  return `{ ${[...required, ...optional].join(", ")} }`;
}

function upTo<T>(count: number, items: T[], show: (item: T) => string): string[] {
  return items
    .slice(0, count)
    .map(show)
    .concat(items.length > count ? "…" : []);
}
