import { compareText } from "../../model/json.js";
import { components } from "../components.js";
import type { ToolShapes } from "./normalise.js";
import { fingerprint, targetsOf, visitShapes, type Definition } from "./type-node.js";

/** The one tool that reaches a definition, or "several". */
export type Users = ToolShapes | "several";

function rootsOf({ input, output }: ToolShapes): Definition[] {
  return output ? [input, output] : [input];
}

/** Makes local definitions of equal content one, in place, and tells who uses each definition that is left. */
export function shareDefinitions(tools: ToolShapes[]): Map<Definition, Users> {
  mergeEqual(components(tools.flatMap(rootsOf), ({ shape }) => targetsOf(shape)));
  const users = new Map<Definition, Users>();
  for (const tool of tools) {
    const pending = rootsOf(tool);
    // A definition changes hands at most twice, so the walks of all tools together are linear.
    for (let next = pending.pop(); next; next = pending.pop()) {
      const known = users.get(next);
      if (known === tool || known === "several") continue;
      users.set(next, known ? "several" : tool);
      for (const target of targetsOf(next.shape)) pending.push(target);
    }
  }
  return users;
}

/** `groups` are the cycles of the graph, each after those that it refers to. */
function mergeEqual(groups: Definition[][]): void {
  const ids = new Map<Definition, number>();
  const kept = new Map<Definition, Definition>();
  const byContent = new Map<string, Definition[]>();

  for (const group of groups) {
    const isLocal = group.every(({ origin }) => origin === "local");
    const members = isLocal ? inContentOrder(group, ids) : group;
    let twins = members;
    if (isLocal) {
      const places = new Map(members.map((member, place) => [member, `#${place}`]));
      const content = members
        .map(({ shape }) => fingerprint(shape, (to) => places.get(to) ?? ids.get(to) ?? ""))
        .join();
      twins = byContent.get(content) ?? members;
      byContent.set(content, twins);
    }
    members.forEach((member, place) => {
      const twin = twins[place] ?? member;
      if (compareText(member.label, twin.label) < 0) twin.label = member.label;
      ids.set(member, ids.get(twin) ?? ids.size);
      kept.set(member, twin);
    });
  }
  for (const { shape } of new Set(kept.values())) {
    visitShapes(shape, (part) => {
      if (part.kind === "reference") part.target = kept.get(part.target) ?? part.target;
    });
  }
}

/** Lines up the members of a cycle, so that two copies of it compare equal wherever each was entered. */
function inContentOrder(group: Definition[], ids: Map<Definition, number>): Definition[] {
  if (group.length === 1) return group;
  return group
    .map((member) => ({ member, content: fingerprint(member.shape, (target) => ids.get(target) ?? "") }))
    .sort((a, b) => compareText(a.content, b.content) || compareText(a.member.label, b.member.label))
    .map(({ member }) => member);
}
