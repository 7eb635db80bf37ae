import { LIMITS } from "../../model/limits.js";
import { components } from "../components.js";
import { withNotes } from "./notes.js";
import { UNKNOWN, visitShapes, type Definition, type Shape } from "./type-node.js";

/** TypeScript multiplies intersected unions out. It refuses at 100,000 members and crawls long before. */
const MAX_COMBINATIONS = 10_000;

/** Widens, in place, the definitions that no compiler would accept. */
export function tameDefinitions(all: Definition[], complain: (place: string, fault: string) => void): void {
  const depths = new Map<Definition, number>();
  const widths = new Map<Definition, number>();
  const widthOf = (shape: Shape): number => {
    if (shape.kind === "reference") return widths.get(shape.target) ?? 1;
    if (shape.kind === "union") return shape.members.reduce((sum, member) => sum + widthOf(member), 0);
    return shape.kind === "intersection" ? shape.members.reduce((product, member) => product * widthOf(member), 1) : 1;
  };
  const trim = (shape: Shape, place: string): void => {
    if (shape.kind !== "intersection" || widthOf(shape) <= MAX_COMBINATIONS) return;
    complain(place, `combines into more than ${MAX_COMBINATIONS} alternatives, so that part is typed as unknown`);
    shape.members = [UNKNOWN];
  };

  for (const group of components(all, ({ shape }) => bareTargets(shape))) {
    for (const definition of group) {
      const targets = bareTargets(definition.shape);
      const depth = targets.reduce((deepest, target) => Math.max(deepest, depths.get(target) ?? 0), 0) + 1;
      const isLoop = group.length > 1 || targets.includes(definition);
      if (isLoop || depth > LIMITS.schemaDepth) {
        const fault = isLoop ? "that loop with no object or array between" : `over ${LIMITS.schemaDepth} in a row`;
        complain(definition.place, `has references ${fault}, which are typed as unknown`);
        definition.shape = withNotes(UNKNOWN, definition.shape.notes);
      } else {
        depths.set(definition, depth);
        visitBare(definition.shape, (shape) => trim(shape, definition.place));
        widths.set(definition, widthOf(definition.shape));
      }
    }
  }
  for (const { shape, place } of all) visitShapes(shape, (part) => trim(part, place));
}

/** Visits what a compiler must resolve at once, because no object or array defers it. */
function visitBare(shape: Shape, visit: (shape: Shape) => void): void {
  if (shape.kind === "union" || shape.kind === "intersection") {
    for (const member of shape.members) visitBare(member, visit);
  }
  visit(shape);
}

function bareTargets(shape: Shape): Definition[] {
  const targets: Definition[] = [];
  visitBare(shape, (part) => part.kind === "reference" && targets.push(part.target));
  return targets;
}
