import type { Options } from "json-schema-to-typescript";
import { generateType } from "json-schema-to-typescript/dist/src/generator.js";
import type { AST, TInterfaceParam } from "json-schema-to-typescript/dist/src/types/AST.js";
import {
  holds,
  type Definition,
  type Notes,
  type ObjectShape,
  type Property,
  type Shape,
} from "../../schema/types/type-node.js";
import { docComment } from "./comment.js";
import { escapeInvisible } from "./literal.js";
import type { NameOf } from "./type-plan.js";

/**
 * An unformatted declaration. A member such as `$0;` holds the place of each comment, so that no prose
 * passes through the printer or the formatter, which is both safer and much faster.
 */
export interface Draft {
  code: string;
  comments: Notes[];
}

interface Printing {
  nameOf: NameOf;
  comments: Notes[];
}

const OPTIONS = { unknownAny: true, strictIndexSignatures: false } as Options;
const PRINTED_COMMENT = /^\/\*\*\n \* (\d+)\n \*\/$/gm;
const PLACEHOLDER = /^( *)\$(\d+);\n/gm;
/** Every object inherits these, so even `{}` has a value for them that an optional property must admit. */
const INHERITED = /^(constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|toLocaleString|toString|valueOf)$/;

export function draftDeclaration(definition: Definition, nameOf: NameOf): Draft {
  const comments: Notes[] = [];
  const tree = syntaxOf(definition.shape, { nameOf, comments });
  const type = escapeInvisible(print(tree)).replace(PRINTED_COMMENT, "$$$1;");
  const name = nameOf(definition);
  return {
    code: tree.type === "INTERFACE" ? `export interface ${name} ${type}` : `export type ${name} = ${type};`,
    comments,
  };
}

export function restoreComments(formatted: string, { comments }: Draft): string {
  return formatted.replace(PLACEHOLDER, (_, indent: string, index: string) => docComment(comments[+index], indent));
}

function print(tree: AST): string {
  return generateType(tree, OPTIONS);
}

function custom(code: string): AST {
  return { type: "CUSTOM_TYPE", params: code };
}

/** Each call gives new nodes, as the printer remembers its text by node. */
function syntaxOf(shape: Shape, printing: Printing): AST {
  const inner = (part: Shape): AST => syntaxOf(part, printing);
  switch (shape.kind) {
    case "literal":
      return { type: "LITERAL", params: shape.value };
    case "reference":
      return custom(printing.nameOf(shape.target));
    case "blob":
      return custom("Blob");
    case "void":
      // Only a whole result is `void`. As one choice among others, `undefined` is what `?.` and `if` can narrow.
      return custom("undefined");
    case "array":
      return { type: "ARRAY", params: inner(shape.items) };
    case "tuple": {
      // Left to itself the printer spells optional items as a union with one tuple per length.
      const params = shape.items.map(inner).map((item, at) => (at < shape.required ? item : custom(`${print(item)}?`)));
      return { type: "TUPLE", params, minItems: params.length, spreadParam: shape.rest && inner(shape.rest) };
    }
    case "object":
      return objectSyntax(shape, printing);
    case "union":
      return { type: "UNION", params: shape.members.map(inner) };
    case "intersection":
      return { type: "INTERSECTION", params: shape.members.map(inner) };
    default:
      return { type: shape.kind.toUpperCase() as Uppercase<typeof shape.kind> } as AST;
  }
}

function objectSyntax({ properties, rest }: ObjectShape, printing: Printing): AST {
  // `Record` reads better, but unlike an index signature it cannot stand in a recursive alias.
  if (rest && properties.length === 0 && !holds(rest, "reference")) {
    return custom(`Record<string, ${print(syntaxOf(rest, printing))}>`);
  }
  const params = properties.map((property) =>
    member(property.key, propertySyntax(property, printing), property.required),
  );
  if (rest) params.push({ ...member("[key: string]", syntaxOf(rest, printing), true), isIndexSignature: true });
  return { type: "INTERFACE", params, superTypes: [] };
}

function propertySyntax({ key, shape, required }: Property, printing: Printing): AST {
  const own = syntaxOf(shape, printing);
  const tree: AST =
    !required && INHERITED.test(key) ? { type: "UNION", params: [own, custom(`Object["${key}"]`)] } : own;
  if (shape.notes) tree.comment = String(printing.comments.push(shape.notes) - 1);
  return tree;
}

function member(keyName: string, ast: AST, isRequired: boolean): TInterfaceParam {
  return {
    keyName,
    ast,
    isRequired,
    isIndexSignature: false,
    isPatternProperty: false,
    isUnreachableDefinition: false,
  };
}
