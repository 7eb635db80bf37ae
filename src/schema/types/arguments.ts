import { unite } from "./combine.js";
import { withNotes } from "./notes.js";
import { alternativesOf, ANY_OBJECT, type Definition, type TypeNode } from "./type-node.js";

/** Extends a test on simple nodes through unions, intersections and references, caching it per definition. */
function predicate(
  test: (node: TypeNode) => boolean,
  inUnion: "some" | "every",
  inIntersection: "some" | "every",
): (node: TypeNode) => boolean {
  const answers = new WeakMap<Definition, boolean>();
  const answer = (node: TypeNode): boolean => {
    if (node.kind === "union") return node.members[inUnion](answer);
    if (node.kind === "intersection") return node.members[inIntersection](answer);
    if (node.kind !== "reference") return test(node);
    const known = answers.get(node.target) ?? answer(node.target.node);
    answers.set(node.target, known);
    return known;
  };
  return answer;
}

const isObject = predicate(({ kind }) => kind === "object", "every", "some");
const mayBeObject = predicate(({ kind }) => kind === "object", "some", "some");

/** Whether `{}` is a legal value, so that the input may be left out. */
export const admitsEmptyObject = predicate(
  (node) => node.kind === "unknown" || (node.kind === "object" && !node.properties[0]?.required),
  "some",
  "every",
);

/** Narrows a type to its object alternatives, since a tool's input is always an object. Undefined if it has none. */
export function objectPart(node: TypeNode): TypeNode | undefined {
  if (isObject(node)) return node;
  if (node.kind === "unknown") return withNotes(ANY_OBJECT, node.notes);
  if (node.kind === "reference") return objectPart(node.target.node);
  const objects = alternativesOf(node).filter(mayBeObject);
  return objects.length > 0 ? withNotes(unite(objects), node.notes) : undefined;
}
