import { LIMITS } from "../../model/limits.js";
import { components } from "../strongly-connected.js";
import { withNotes } from "./notes.js";
import { UNKNOWN, visitNodes, type Definition, type TypeNode } from "./type-node.js";

/** TypeScript expands an intersection of unions. It fails at 100,000 members and is very slow long before that. */
const MAX_COMBINATIONS = 10_000;

/** Replaces with `unknown`, in place, the circular, too deep or too large types that TypeScript would reject. */
export function widenUncompilable(all: Definition[], report: (place: string, problem: string) => void): void {
  const depths = new Map<Definition, number>();
  const widths = new Map<Definition, number>();
  const widthOf = (node: TypeNode): number => {
    if (node.kind === "reference") return widths.get(node.target) ?? 1;
    if (node.kind === "union") return node.members.reduce((sum, member) => sum + widthOf(member), 0);
    return node.kind === "intersection" ? node.members.reduce((product, member) => product * widthOf(member), 1) : 1;
  };
  const trim = (node: TypeNode, place: string): void => {
    if (node.kind !== "intersection" || widthOf(node) <= MAX_COMBINATIONS) return;
    report(place, `combines into more than ${MAX_COMBINATIONS} alternatives, so that part is typed as unknown`);
    node.members = [UNKNOWN];
  };

  for (const group of components(all, ({ node }) => eagerTargets(node))) {
    for (const definition of group) {
      const targets = eagerTargets(definition.node);
      const depth = targets.reduce((deepest, target) => Math.max(deepest, depths.get(target) ?? 0), 0) + 1;
      const isLoop = group.length > 1 || targets.includes(definition);
      if (isLoop || depth > LIMITS.schemaDepth) {
        const problem = isLoop ? "that loop with no object or array between" : `over ${LIMITS.schemaDepth} in a row`;
        report(definition.place, `has references ${problem}, which are typed as unknown`);
        definition.node = withNotes(UNKNOWN, definition.node.notes);
      } else {
        depths.set(definition, depth);
        visitEager(definition.node, (node) => trim(node, definition.place));
        widths.set(definition, widthOf(definition.node));
      }
    }
  }
  for (const { node, place } of all) visitNodes(node, (part) => trim(part, place));
}

/** Visits the nodes that the compiler resolves eagerly, which are those not inside an object or an array. */
function visitEager(node: TypeNode, visit: (node: TypeNode) => void): void {
  if (node.kind === "union" || node.kind === "intersection") {
    for (const member of node.members) visitEager(member, visit);
  }
  visit(node);
}

function eagerTargets(node: TypeNode): Definition[] {
  const targets: Definition[] = [];
  visitEager(node, (part) => part.kind === "reference" && targets.push(part.target));
  return targets;
}
