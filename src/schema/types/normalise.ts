import type { Warn } from "../../model/errors.js";
import { isJsonObject, nestsDeeperThan, type JsonObject, type JsonSchema } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import { sharedName, type Server, type Tool } from "../../model/server.js";
import { withoutCredentials } from "../../model/text.js";
import { objectPart } from "./arguments.js";
import { readSchema, type Context } from "./read.js";
import { indexReferences, type Target } from "../references.js";
import { ANY_OBJECT, UNKNOWN, type Definition, type Shape } from "./type-node.js";
import { tameDefinitions } from "./tame.js";

export interface ToolShapes {
  tool: Tool;
  /** Always an object. */
  input: Definition;
  /** Absent where nothing is known of the result. */
  output: Definition | undefined;
}

/** What the documents of one server have in common. */
interface Reading {
  /** Every definition so far, with the job that gives its shape. A queue, so that long chains need no deep stack. */
  jobs: Map<Definition, () => Shape>;
  serverDefinition(name: string): Definition | undefined;
  complain(place: string, fault: string): void;
}

/** In characters of JSON. A scalar schema up to this size is repeated where it is used, and gets no name. */
const MAX_INLINE_LENGTH = 400;
const NEEDS_NAME = [
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  "enum",
  "properties",
  "additionalProperties",
  "patternProperties",
  "items",
  "prefixItems",
];

/** Reads all schemas of a server. Each definition that a tool reaches is read once, and no other at all. */
export function normaliseServer(server: Server, warn: Warn): ToolShapes[] {
  const warnings = new Set<string>();
  const shared = new Map<string, Definition>();
  const reading: Reading = {
    jobs: new Map(),
    complain: (place, fault) => warnings.add(`${place} ${fault}.`),
    serverDefinition(name) {
      const schema =
        server.definitions && Object.hasOwn(server.definitions, name) ? server.definitions[name] : undefined;
      if (schema !== undefined && !shared.has(name)) {
        const place = `${server.name}: the definition ${quote(name)}`;
        shared.set(name, openDocument(schema, { label: name, origin: "server", place, shape: UNKNOWN }, reading));
      }
      return shared.get(name);
    },
  };
  const open = (tool: Tool, origin: "input" | "output", schema: JsonSchema): Definition => {
    const place = `${server.name}/${tool.name}: the ${origin} schema`;
    return openDocument(schema, { label: `${tool.function} ${origin}`, origin, place, shape: UNKNOWN }, reading);
  };

  const tools = server.tools.map((tool) => ({
    tool,
    input: open(tool, "input", tool.input),
    output: tool.output === undefined ? undefined : open(tool, "output", tool.output),
  }));
  for (const [definition, job] of reading.jobs) definition.shape = job();
  tameDefinitions([...reading.jobs.keys()], reading.complain);

  const settled = tools.map(({ tool, input, output }) => ({
    tool,
    input: asArguments(input, reading),
    output: output?.shape.kind === "unknown" ? undefined : output,
  }));
  for (const warning of warnings) warn(warning);
  return settled;
}

function asArguments(input: Definition, reading: Reading): Definition {
  const shape = objectPart(input.shape);
  if (shape === input.shape) return input;
  if (!shape) reading.complain(input.place, "describes no object, so the function takes any object");
  const narrowed = { ...input, shape: shape ?? ANY_OBJECT };
  // References to the root still mean all that it allows.
  Object.assign(input, { origin: "local", label: `${input.label} value` });
  return narrowed;
}

function openDocument(document: JsonSchema, root: Definition, reading: Reading): Definition {
  const complain = (fault: string): void => reading.complain(root.place, fault);
  reading.jobs.set(root, () => {
    if (!nestsDeeperThan(document, LIMITS.schemaDepth)) {
      return readSchema(document, contextOf(document, root, reading.jobs, reading.serverDefinition, complain));
    }
    complain(`nests deeper than ${LIMITS.schemaDepth} levels, so it is typed as unknown`);
    return UNKNOWN;
  });
  return root;
}

function contextOf(
  document: JsonSchema,
  root: Definition,
  jobs: Reading["jobs"],
  serverDefinition: Reading["serverDefinition"],
  complain: Context["complain"],
): Context {
  const references = indexReferences(document);
  const shapes = new Map<JsonSchema, Shape>([[document, { kind: "reference", target: root }]]);

  const define = ({ schema, label }: Target): Shape => {
    if (!isJsonObject(schema) || isSmallScalar(schema)) return readSchema(schema, context);
    const target: Definition = { label, origin: "local", place: root.place, shape: UNKNOWN };
    jobs.set(target, () => readSchema(schema, context));
    return { kind: "reference", target };
  };
  const shapeOf = (target: Target): Shape => {
    const shape = shapes.get(target.schema) ?? define(target);
    shapes.set(target.schema, shape);
    return shape;
  };
  const context: Context = {
    isOutput: root.origin === "output",
    complain,
    named(schema) {
      const label = references.targets.get(schema);
      return label === undefined ? undefined : shapeOf({ schema, label });
    },
    follow(schema, ref) {
      const name = sharedName(ref);
      const definition = name === undefined ? undefined : serverDefinition(name);
      if (definition) return { kind: "reference", target: definition };
      const target = references.resolve(schema, ref);
      if (target) return shapeOf({ ...target, label: references.targets.get(target.schema) ?? target.label });
      complain(`refers to ${quote(withoutCredentials(ref.slice(0, 400)))}, which is not in it and is typed as unknown`);
      return UNKNOWN;
    },
  };
  return context;
}

function isSmallScalar(schema: JsonObject): boolean {
  return !NEEDS_NAME.some((keyword) => keyword in schema) && JSON.stringify(schema).length <= MAX_INLINE_LENGTH;
}

function quote(text: string): string {
  return JSON.stringify(text.slice(0, 120));
}
