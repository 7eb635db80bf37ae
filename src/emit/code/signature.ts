import { commandOf, type Server, type Tool } from "../../model/server.js";
import type { ToolShapes } from "../../schema/types/normalise.js";
import type { ObjectShape, Shape } from "../../schema/types/type-node.js";
import { propertyKey, stringLiteral } from "./literal.js";
import { planTypes, type NameOf } from "./type-plan.js";

interface View {
  nameOf: NameOf;
  /** Levels of objects to spell out. */
  depth: number;
  /** Members of one union, and properties of one object, to spell out. */
  choices: number;
  keys: number;
}

/** From the most detail to the least. The first that fits is taken. */
const DETAIL = [
  { depth: Infinity, choices: Infinity, keys: Infinity },
  { depth: 2, choices: 6, keys: 24 },
  { depth: 1, choices: 6, keys: 24 },
  ...[24, 16, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1, 0].map((keys) => ({ depth: 1, choices: 3, keys })),
];

/** Names depend on the whole server, so its plan is made once for all of its tools. */
const plans = new WeakMap<Server, { tools: Map<string, ToolShapes>; nameOf: NameOf }>();

/**
 * A tool on one line, such as `getNote({ id: string, format?: "text" | "html" }): GetNoteOutput`.
 * To fit `maxLength`, nested objects, long unions and then the last properties give way to `…`.
 */
export function signatureOf(tool: Tool, server: Server, maxLength = 200): string {
  const command = commandOf(tool);
  if (command !== undefined) return command;
  let plan = plans.get(server);
  if (!plan) {
    const { tools, nameOf } = planTypes(server, () => {});
    plan = { tools: new Map(tools.map((shapes) => [shapes.tool.name, shapes])), nameOf };
    plans.set(server, plan);
  }
  const shapes = plan.tools.get(tool.name);
  if (!shapes) return signatureOf(tool, { ...server, tools: [tool] }, maxLength);

  const { input, output } = shapes;
  const result = !output ? "unknown" : output.shape.kind === "void" ? "void" : plan.nameOf(output);
  let shape = input.shape;
  while (shape.kind === "reference") shape = shape.target.shape;
  const takesNothing =
    shape.kind === "object" && !shape.properties[0] && (shape.openByDefault || shape.rest?.kind === "never");
  for (const detail of DETAIL) {
    const line = `${tool.function}(${takesNothing ? "" : inline(shape, { ...detail, nameOf: plan.nameOf })}): ${result}`;
    if (line.length <= maxLength) return line;
  }
  const shortest = `${tool.function}(${takesNothing ? "" : "…"}): ${result}`;
  return shortest.length <= maxLength ? shortest : `${shortest.slice(0, Math.max(0, maxLength - 1))}…`;
}

function inline(shape: Shape, view: View): string {
  const operand = (part: Shape): string => ("members" in part ? `(${inline(part, view)})` : inline(part, view));
  switch (shape.kind) {
    case "literal":
      return typeof shape.value === "string" ? stringLiteral(shape.value) : String(shape.value);
    case "reference":
      return view.nameOf(shape.target);
    case "blob":
      return "Blob";
    case "array":
      return `${operand(shape.items)}[]`;
    case "tuple": {
      const items = shape.items.map((item, at) => (at < shape.required ? inline(item, view) : `${operand(item)}?`));
      return `[${items.concat(shape.rest ? `...${operand(shape.rest)}[]` : []).join(", ")}]`;
    }
    case "object":
      return inlineObject(shape, view);
    case "union":
      return [...new Set(upTo(view.choices, shape.members, operand))].join(" | ");
    case "intersection":
      return shape.members.map(operand).join(" & ");
    default:
      return shape.kind;
  }
}

function inlineObject({ properties, rest }: ObjectShape, view: View): string {
  if (properties.length === 0) return rest ? `Record<string, ${inline(rest, view)}>` : "{}";
  if (view.depth === 0 || view.keys === 0) return "{…}";
  const inner = { ...view, depth: view.depth - 1 };
  const members = upTo(
    view.keys,
    properties,
    ({ key, shape, required }) => `${propertyKey(key)}${required ? "" : "?"}: ${inline(shape, inner)}`,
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
