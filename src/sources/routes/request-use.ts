import { ts } from "ts-morph";
import { isTransparent } from "../../typescript/tree-references.js";
import { AppCode } from "./app-code.js";
import { isFunction, walk } from "./syntax.js";

export const REQUEST_PARTS = ["params", "query", "body"] as const;
type RequestPart = (typeof REQUEST_PARTS)[number];

/** How a handler uses its request, including in the app's functions that it passes the request to. */
export interface RequestUse {
  keys: Record<RequestPart, Set<string>>;
  /** The parts that are used as a whole object, so that any key may matter. */
  whole: Set<RequestPart>;
  /** The types found in `req.body as T` and `const body: T = req.body`. */
  types: [RequestPart, ts.TypeNode][];
  /** The schemas found in `schema.parse(req.body)`. */
  parsers: [RequestPart, ts.Node][];
  /** The request is passed to a function whose code cannot be read. */
  isPassedOn: boolean;
}

interface Reading extends RequestUse {
  touched: [RequestPart, ts.Node][];
}

export function requestUse(handler: ts.Node, first: ts.ParameterDeclaration, code: AppCode): RequestUse {
  const keys = { params: new Set<string>(), query: new Set<string>(), body: new Set<string>() };
  const use: Reading = { keys, touched: [], whole: new Set(), types: [], parsers: [], isPassedOn: false };
  // The loop also visits the functions that it adds to this map.
  const readers = new Map([[first, handler]]);
  for (const [request, reader] of readers) {
    walk(reader, (node) => {
      const part = ts.isExpression(node) || ts.isBindingElement(node) ? requestPart(node, request, code) : undefined;
      if (part) notePart(use, part, node, reader);
      if (
        isWrapped(node) &&
        code.origin(ts.isShorthandPropertyAssignment(node.parent) ? node.parent : node) === request
      )
        use.isPassedOn = true;
      if (!ts.isCallExpression(node)) return;
      const position = node.arguments.findIndex((one) => code.origin(one) === request);
      if (position < 0) return;
      const callee = code.origin(node.expression);
      const parameter = isFunction(callee)
        ? callee.parameters.filter(({ name }) => name.getText() !== "this")[position]
        : undefined;
      if (parameter && !parameter.dotDotDotToken) readers.set(parameter, callee);
      else use.isPassedOn = true;
    });
  }
  // When several functions read a part, a type in a helper (for paging, say) covers only some of its keys.
  const isShared = (part: RequestPart): boolean =>
    new Set(use.touched.flatMap(([own, reader]) => (own === part ? reader : []))).size > 1;
  const coversPart = ([part, node]: [RequestPart, ts.Node]): boolean =>
    !isShared(part) || ts.findAncestor(node, (one) => one === handler) !== undefined;
  for (const [part] of [...use.types, ...use.parsers].filter((one) => !coversPart(one))) use.whole.add(part);
  return { ...use, types: use.types.filter(coversPart), parsers: use.parsers.filter(coversPart) };
}

/** Whether the name is put in an object or given to a constructor, as in `helper({ req })` or `new Controller(req)`. */
function isWrapped(node: ts.Node): boolean {
  const { parent } = node;
  const isValue = ts.isPropertyAssignment(parent)
    ? parent.initializer === node
    : ts.isShorthandPropertyAssignment(parent) || ts.isNewExpression(parent);
  return isValue && ts.isIdentifier(node);
}

function notePart(
  { keys, whole, types, parsers, touched }: Reading,
  part: RequestPart,
  node: ts.Node,
  reader: ts.Node,
): void {
  touched.push([part, reader]);
  let { parent } = node;
  for (; isTransparent(parent); parent = parent.parent) if (ts.isAsExpression(parent)) types.push([part, parent.type]);
  if (ts.isVariableDeclaration(parent) && parent.type) types.push([part, parent.type]);

  const pattern = ts.isBindingElement(node) ? node.name : ts.isVariableDeclaration(parent) ? parent.name : undefined;
  if (pattern && ts.isObjectBindingPattern(pattern)) {
    for (const one of pattern.elements)
      if (one.dotDotDotToken) whole.add(part);
      else keys[part].add((one.propertyName ?? one.name).getText());
  } else if (ts.isPropertyAccessExpression(parent)) keys[part].add(parent.name.text);
  else if (ts.isElementAccessExpression(parent) && ts.isStringLiteralLike(parent.argumentExpression))
    keys[part].add(parent.argumentExpression.text);
  else if (!pattern && !ts.isBindingElement(parent)) whole.add(part);

  const callee = ts.isCallExpression(parent) ? parent.expression : undefined;
  if (callee && ts.isPropertyAccessExpression(callee) && /parse/i.test(callee.name.text))
    parsers.push([part, callee.expression]);
}

/** Tells which of the request's `params`, `query` and `body` the node is, even through an alias. */
function requestPart(node: ts.Node, request: ts.ParameterDeclaration, code: AppCode): RequestPart | undefined {
  const isName =
    ts.isIdentifier(node) &&
    (node.parent as ts.NamedDeclaration).name === node &&
    !ts.isShorthandPropertyAssignment(node.parent);
  if (isName || isTransparent(node)) return undefined;
  const own = ts.isIdentifier(node)
    ? code.origin(ts.isShorthandPropertyAssignment(node.parent) ? node.parent : node)
    : node;
  const [owner, name] = ts.isPropertyAccessExpression(own)
    ? [own.expression, own.name]
    : ts.isBindingElement(own)
      ? [own.parent.parent, own.propertyName ?? own.name]
      : [];
  return owner && code.origin(owner) === request ? REQUEST_PARTS.find((part) => part === name?.getText()) : undefined;
}
