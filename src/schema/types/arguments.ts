import { unite } from "./combine.js";
import { withNotes } from "./notes.js";
import { alternativesOf, ANY_OBJECT, type Definition, type Shape } from "./type-node.js";

/** Asks a question of a shape through its unions, intersections and references, once per definition. */
function question(
  ask: (shape: Shape) => boolean,
  inUnion: "some" | "every",
  inIntersection: "some" | "every",
): (shape: Shape) => boolean {
  const answers = new WeakMap<Definition, boolean>();
  const answer = (shape: Shape): boolean => {
    if (shape.kind === "union") return shape.members[inUnion](answer);
    if (shape.kind === "intersection") return shape.members[inIntersection](answer);
    if (shape.kind !== "reference") return ask(shape);
    const known = answers.get(shape.target) ?? answer(shape.target.shape);
    answers.set(shape.target, known);
    return known;
  };
  return answer;
}

const isObject = question(({ kind }) => kind === "object", "every", "some");
const mayBeObject = question(({ kind }) => kind === "object", "some", "some");

/** Whether `{}` is a legal value, so that the input may be left out. */
export const admitsEmptyObject = question(
  (shape) => shape.kind === "unknown" || (shape.kind === "object" && !shape.properties[0]?.required),
  "some",
  "every",
);

/** A tool takes one object, whatever else its schema allows. Undefined where the schema describes none. */
export function objectPart(shape: Shape): Shape | undefined {
  if (isObject(shape)) return shape;
  if (shape.kind === "unknown") return withNotes(ANY_OBJECT, shape.notes);
  if (shape.kind === "reference") return objectPart(shape.target.shape);
  const objects = alternativesOf(shape).filter(mayBeObject);
  return objects.length > 0 ? withNotes(unite(objects), shape.notes) : undefined;
}
