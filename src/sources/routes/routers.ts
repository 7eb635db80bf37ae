import { dirname, relative, resolve, sep } from "node:path";
import { ts } from "ts-morph";
import { isInside } from "../../model/paths.js";
import type { AppCode } from "./app-code.js";
import { isFunction, returnsOf, walk } from "./syntax.js";

export const METHODS = ["get", "post", "put", "patch", "delete", "head", "options"];
const CHAINED = new Set([...METHODS, "all", "use", "register", "withTypeProvider", "addHook", "decorate", "set"]);
const MAKES_APP = /^(express|fastify|fastify\.fastify)$/;
const MAKES_ROUTER = /^(express\.Router|express-promise-router|router)$/;
const ROUTER_TYPE = /\b(Express|Application|Router|FastifyInstance|FastifyPlugin\w*)\b/;
const ROUTER_NAME = /^(app|router|fastify|server|instance)$|Router$/;
/** Matches an import of the app's own code: a relative path or a bundler's alias, but not a JSON file. */
const OWN_MODULE = /^(\.|[@~]\/|#)(?!.*\.json\b)/;
const MAX_PREFIXES = 64;

interface Mount {
  parent: ts.Node;
  /** If the prefix is not a constant, this is its expression, for the warning. */
  prefixes: string[] | ts.Node;
}

export interface Placement {
  prefixes: string[];
  /** The router's mounts lead up to an app, so its prefix is known to be complete. */
  isMounted: boolean;
  /** The expression of a prefix, on this router or one above it, that is not a constant. */
  unresolved?: ts.Node | undefined;
}

/** Works out which values are apps, routers or Fastify plugin instances, and the prefixes they are mounted under. */
export class Routers {
  readonly #code: AppCode;
  readonly #mounts = new Map<ts.Node, Mount[]>();
  /** The autoload calls whose folder or prefix is not a constant. */
  readonly unresolvedAutoloads: ts.Node[] = [];
  /** Plugin options that could not be read, and so may hide a prefix. */
  readonly unreadOptions: ts.Node[] = [];

  /** The mounted routers and plugins whose files were not read. */
  readonly unread: { mounted: ts.Node; owner: ts.Node }[] = [];

  constructor(code: AppCode) {
    this.#code = code;
    for (const file of code.graph.files)
      walk(file, (node) => (ts.isCallExpression(node) || ts.isNewExpression(node)) && this.#readCall(node));
  }

  /** Returns the one node that identifies a router, whichever name or chained call leads to it. */
  identify(start: ts.Node, depth = 0): ts.Node {
    const node = this.#code.origin(start);
    if (!ts.isCallExpression(node) || depth > 200) return node;
    const callee = node.expression;
    if (ts.isPropertyAccessExpression(callee) && CHAINED.has(callee.name.text))
      return this.identify(callee.expression, depth + 1);
    const factory = this.#code.origin(callee);
    const returned = isFunction(factory) ? returnsOf(factory).at(-1) : undefined;
    return returned ? this.identify(returned, depth + 20) : node;
  }

  isRouter(node: ts.Node): boolean {
    return this.placement(node).isMounted || MAKES_ROUTER.test(this.#maker(node)) || looksLikeRouter(node);
  }

  placement(node: ts.Node, inner: readonly ts.Node[] = []): Placement {
    const above = (this.#mounts.get(node) ?? []).flatMap(({ parent, prefixes }) => {
      if (parent === node || inner.includes(parent) || inner.length > 16) return [];
      const outer = this.placement(parent, [...inner, node]);
      if (!outer.isMounted && !MAKES_ROUTER.test(this.#maker(parent)) && !looksLikeRouter(parent)) return [];
      if (!Array.isArray(prefixes)) return { ...outer, prefixes: [], unresolved: prefixes };
      return { ...outer, prefixes: outer.prefixes.flatMap((first) => prefixes.map((second) => `${first}/${second}`)) };
    });
    if (above.length === 0) return { prefixes: [""], isMounted: MAKES_APP.test(this.#maker(node)) };
    const sure = above.some(({ isMounted }) => isMounted) ? above.filter(({ isMounted }) => isMounted) : above;
    const prefixes = [...new Set(sure.flatMap((one) => one.prefixes))].slice(0, MAX_PREFIXES);
    return {
      prefixes,
      isMounted: sure.some(({ isMounted }) => isMounted),
      unresolved: sure.find((one) => one.unresolved)?.unresolved,
    };
  }

  #maker(node: ts.Node): string {
    return ts.isCallExpression(node) || ts.isNewExpression(node) ? (this.#code.packageOf(node.expression) ?? "") : "";
  }

  #mount(child: ts.Node | undefined, parent: ts.Node, prefixes: Mount["prefixes"]): void {
    if (child)
      this.#mounts.set(child, [...(this.#mounts.get(child) ?? []), { parent: this.identify(parent), prefixes }]);
  }

  #prefixes(node: ts.Node | undefined): Mount["prefixes"] {
    const values = node ? [this.#code.constant(node)].flat() : [""];
    return values.every((value) => typeof value === "string") ? values : (node as ts.Node);
  }

  /** Whether a router or plugin is in a file that is missing, excluded, or outside the app's folder. */
  #isUnread(mounted: ts.Node, method: string): boolean {
    if (OWN_MODULE.test(this.#code.packageOf(mounted) ?? "")) return true;
    const node = this.identify(mounted);
    const hasRoutes = MAKES_ROUTER.test(this.#maker(node)) || (method === "register" && isFunction(node));
    const file = node.getSourceFile();
    return hasRoutes && !file.fileName.includes("/node_modules/") && !this.#code.graph.files.includes(file);
  }

  #readCall(call: ts.CallExpression | ts.NewExpression): void {
    const { expression: callee, arguments: given = [] } = call;
    const [first, second] = given;
    const method = ts.isPropertyAccessExpression(callee) ? callee.name.text : "";
    const owner = ts.isPropertyAccessExpression(callee) ? callee.expression : callee;
    if (method === "use" || method === "register")
      this.unread.push(...given.filter((one) => this.#isUnread(one, method)).map((mounted) => ({ mounted, owner })));
    if (method === "use" && first) {
      const isRouter = (node: ts.Node): boolean =>
        /^(express|router)/.test(this.#maker(node)) && !/^express(\.(?!Router)|-(?!promise))/.test(this.#maker(node));
      const children = given
        .flatMap((one) => (ts.isArrayLiteralExpression(one) ? [...one.elements] : one))
        .map((one) => this.identify(one));
      const head = this.identify(first);
      const isPath =
        given.length > 1 &&
        !isRouter(head) &&
        !isFunction(head) &&
        !(ts.isCallExpression(head) && this.#code.packageOf(head.expression));
      for (const child of children.filter(isRouter))
        this.#mount(child, owner, this.#prefixes(isPath ? first : undefined));
    } else if (method === "register" && first) {
      const prefix = this.#code.property(second, "prefix");
      if (second && isFunction(this.identify(first)) && !ts.isObjectLiteralExpression(this.#code.origin(second)))
        this.unreadOptions.push(second);
      if (/^(@fastify\/|fastify-)autoload/.test(this.#code.packageOf(first) ?? "")) this.#autoload(call, owner, second);
      else this.#register(first, owner, this.#prefixes(prefix));
    } else {
      // `addRoutes(app)` makes the function's parameter another name for the app.
      const target = this.#code.origin(callee);
      const own = ts.isClassLike(target) ? target.members.find(ts.isConstructorDeclaration) : target;
      if (isFunction(own)) given.forEach((one, i) => ts.isIdentifier(one) && this.#mount(own.parameters[i], one, [""]));
    }
  }

  #register(plugin: ts.Node, owner: ts.Node, prefixes: Mount["prefixes"]): void {
    const node = this.identify(plugin);
    const wrapped =
      ts.isCallExpression(node) && (this.#code.packageOf(node.expression) ?? "").startsWith("fastify-plugin")
        ? node.arguments[0]
        : undefined;
    // A plugin wrapped in fastify-plugin shares its parent's scope, and so gets no prefix.
    if (wrapped) this.#register(wrapped, owner, [""]);
    else if (isFunction(node)) this.#mount(node.parameters[0], owner, prefixes);
  }

  /** @fastify/autoload registers each file of a folder as a plugin, with its sub-folders as the prefix. */
  #autoload(call: ts.Node, owner: ts.Node, options: ts.Node | undefined): void {
    const code = this.#code;
    const dir = code.origin(code.property(options, "dir") ?? call);
    const steps = (ts.isCallExpression(dir) ? dir.arguments.slice(1) : []).map((one) => code.constant(one));
    const base = this.#prefixes(code.property(code.property(options, "options"), "prefix"));
    if (steps.length === 0 || !steps.every((step) => typeof step === "string") || !Array.isArray(base))
      return void this.unresolvedAutoloads.push(call);
    const folder = resolve(dirname(call.getSourceFile().fileName), `./${steps.join("/")}`);
    const hasParameters = code.constant(code.property(options, "routeParams")) === true;
    const isNamed = code.constant(code.property(options, "dirNameRoutePrefix")) !== false;
    for (const file of code.graph.files.filter(({ fileName }) => isInside(folder, fileName))) {
      const folders = isNamed ? relative(folder, dirname(file.fileName)).split(sep).join("/") : "";
      const own =
        /\bautoPrefix\s*=\s*["']([^"']*)/.exec(file.text)?.[1] ??
        (hasParameters ? folders.replace(/(?<=^|\/)_/g, ":") : folders);
      this.#register(
        file,
        owner,
        base.map((prefix) => `${prefix}/${own}`),
      );
    }
  }
}

/** Recognises a router parameter by its type or name, for functions that are not seen to be called. */
function looksLikeRouter(node: ts.Node): boolean {
  if (!ts.isParameter(node)) return false;
  const declared = node.type ?? (ts.isVariableDeclaration(node.parent.parent) ? node.parent.parent.type : undefined);
  return ROUTER_TYPE.test(declared?.getText() ?? "") || ROUTER_NAME.test(node.name.getText());
}
