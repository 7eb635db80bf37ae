import { commandOf, type Server, type Tool } from "../../model/server.js";
import type { ToolTypes } from "../../schema/types/normalise.js";
import type { ObjectNode, TypeNode } from "../../schema/types/type-node.js";
import { propertyKey, stringLiteral } from "./literal.js";
import { planTypes, type NameOf } from "./type-plan.js";

interface View {
  nameOf: NameOf;
  /** How many levels of nested objects to show. */
  depth: number;
  /** How many members of a union (`choices`) and properties of an object (`keys`) to show. */
  choices: number;
  keys: number;
}

/** Levels of detail in falling order. A signature uses the first level at which it fits its length limit. */
const DETAIL = [
  { depth: Infinity, choices: Infinity, keys: Infinity },
  { depth: 2, choices: 6, keys: 24 },
  { depth: 1, choices: 6, keys: 24 },
  ...[24, 16, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1, 0].map((keys) => ({ depth: 1, choices: 3, keys })),
];

/** Type names depend on all tools of a server, so they are worked out once per server and cached. */
const plans = new WeakMap<Server, { tools: Map<string, ToolTypes>; nameOf: NameOf }>();

/**
 * Prints a tool on one line, such as `getNote({ id: string, format?: "text" | "html" }): GetNoteOutput`. To fit
 * `maxLength`, it replaces nested objects, long unions and then the last properties with `…`.
 */
export function signatureOf(tool: Tool, server: Server, maxLength = 200): string {
  const command = commandOf(tool);
  if (command !== undefined) return command;
  let plan = plans.get(server);
  if (!plan) {
    const { tools, nameOf } = planTypes(server, () => {});
    plan = { tools: new Map(tools.map((types) => [types.tool.name, types])), nameOf };
    plans.set(server, plan);
  }
  const types = plan.tools.get(tool.name);
  if (!types) return signatureOf(tool, { ...server, tools: [tool] }, maxLength);

  const { input, output } = types;
  const result = !output ? "unknown" : output.node.kind === "void" ? "void" : plan.nameOf(output);
  let node = input.node;
  while (node.kind === "reference") node = node.target.node;
  const takesNothing =
    node.kind === "object" && !node.properties[0] && (node.openByDefault || node.rest?.kind === "never");
  for (const detail of DETAIL) {
    const line = `${tool.function}(${takesNothing ? "" : inline(node, { ...detail, nameOf: plan.nameOf })}): ${result}`;
    if (line.length <= maxLength) return line;
  }
  const shortest = `${tool.function}(${takesNothing ? "" : "…"}): ${result}`;
  return shortest.length <= maxLength ? shortest : `${shortest.slice(0, Math.max(0, maxLength - 1))}…`;
}

function inline(node: TypeNode, view: View): string {
  const operand = (part: TypeNode): string => ("members" in part ? `(${inline(part, view)})` : inline(part, view));
  switch (node.kind) {
    case "literal":
      return typeof node.value === "string" ? stringLiteral(node.value) : String(node.value);
    case "reference":
      return view.nameOf(node.target);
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

function upTo<T>(count: number, items: T[], show: (item: T) => string): string[] {
  return items
    .slice(0, count)
    .map(show)
    .concat(items.length > count ? "…" : []);
}
