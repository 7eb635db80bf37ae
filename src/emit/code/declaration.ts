import type { Options } from "json-schema-to-typescript";
// The public `compile` takes only a JSON Schema, so we import the private printer. package.json pins its version.
import { generateType } from "json-schema-to-typescript/dist/src/generator.js";
import type { AST, TInterfaceParam } from "json-schema-to-typescript/dist/src/types/AST.js";
import {
  holds,
  type Definition,
  type Notes,
  type ObjectNode,
  type Property,
  type TypeNode,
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
/** Every object inherits these members, even `{}`, so an optional property of that name must allow their types. */
const INHERITED = /^(constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|toLocaleString|toString|valueOf)$/;

export function draftDeclaration(definition: Definition, nameOf: NameOf): Draft {
  const comments: Notes[] = [];
  const tree = syntaxOf(definition.node, { nameOf, comments });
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

/** Builds a fresh syntax tree on every call, because the printer caches its output per AST node. */
function syntaxOf(node: TypeNode, printing: Printing): AST {
  const inner = (part: TypeNode): AST => syntaxOf(part, printing);
  switch (node.kind) {
    case "literal":
      return { type: "LITERAL", params: node.value };
    case "reference":
      return custom(printing.nameOf(node.target));
    case "blob":
      return custom("Blob");
    case "void":
      // Inside a larger type, void is printed as `undefined`, because `?.` and `if` cannot narrow `void`.
      return custom("undefined");
    case "array":
      return { type: "ARRAY", params: inner(node.items) };
    case "tuple": {
      // The `?` is added here, because the printer would write optional items as a union of tuples of each length.
      const params = node.items.map(inner).map((item, at) => (at < node.required ? item : custom(`${print(item)}?`)));
      return { type: "TUPLE", params, minItems: params.length, spreadParam: node.rest && inner(node.rest) };
    }
    case "object":
      return objectSyntax(node, printing);
    case "union":
      return { type: "UNION", params: node.members.map(inner) };
    case "intersection":
      return { type: "INTERSECTION", params: node.members.map(inner) };
    default:
      return { type: node.kind.toUpperCase() as Uppercase<typeof node.kind> } as AST;
  }
}

function objectSyntax({ properties, rest }: ObjectNode, printing: Printing): AST {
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

function propertySyntax({ key, node, required }: Property, printing: Printing): AST {
  const own = syntaxOf(node, printing);
  const tree: AST =
    !required && INHERITED.test(key) ? { type: "UNION", params: [own, custom(`Object["${key}"]`)] } : own;
  if (node.notes) tree.comment = String(printing.comments.push(node.notes) - 1);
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
