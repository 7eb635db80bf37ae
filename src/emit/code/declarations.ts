import { messageOf, type Warn } from "../../model/errors.js";
import { ANY_OBJECT, UNKNOWN, type Definition } from "../../schema/types/type-node.js";
import { docComment } from "./comment.js";
import { draftDeclaration, restoreComments, type Draft } from "./declaration.js";
import { formatStatements } from "./format.js";
import type { NameOf } from "./type-plan.js";

/** The finished declaration of each definition. One that cannot be printed is widened in place, with a warning. */
export async function printDeclarations(
  definitions: Definition[],
  nameOf: NameOf,
  warn: Warn,
): Promise<Map<Definition, string>> {
  const texts = new Map<Definition, string>();
  const widen = (definition: Definition, error: unknown): void => {
    warn(`${definition.place} could not be printed (${messageOf(error).split("\n")[0]}), so it is typed loosely.`);
    definition.shape = definition.origin === "input" ? ANY_OBJECT : UNKNOWN;
    texts.set(definition, draftDeclaration(definition, nameOf).code);
  };

  const drafts: [Definition, Draft][] = [];
  for (const definition of definitions) {
    try {
      drafts.push([definition, draftDeclaration(definition, nameOf)]);
    } catch (error) {
      widen(definition, error);
    }
  }
  const formatted = await formatStatements(drafts.map(([, { code }]) => code));
  drafts.forEach(([definition, draft], index) => {
    const code = formatted[index];
    if (typeof code === "string")
      texts.set(definition, docComment(definition.shape.notes) + restoreComments(code, draft));
    else widen(definition, code);
  });
  return texts;
}
