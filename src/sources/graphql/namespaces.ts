import {
  isAbstractType,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
} from "graphql";
import { compareText } from "../../model/json.js";
import { innermost } from "./type-schemas.js";

export type Field = GraphQLField<unknown, unknown>;

const NAMESPACE_NAME = /(Mutations?|Ops|Operations|Actions|Commands|Namespace)$/;
const PAYLOAD_NAME = /(Payload|Result|Response|Output)$/;
const ACTION_NAME =
  /^(add|approve|archive|cancel|clear|close|create|delete|destroy|disable|drop|enable|flush|publish|purge|remove|reset|restart|restore|revoke|send|update|wipe)(?![a-z])/;

/**
 * A namespace is a type whose fields are further mutations, which we call actions. Selecting such a field runs it.
 * GraphQL does not mark these types, so they are told from ordinary payloads by their shape.
 */
export class Namespaces {
  readonly #schema: GraphQLSchema;
  readonly #found = new Set<GraphQLNamedType>();
  /** The types that a query or a subscription can return. */
  readonly #readable: Set<GraphQLNamedType>;
  /** It is unset where one type serves for both queries and mutations. */
  readonly #root: GraphQLObjectType | undefined;
  /** The other types with a field that returns a namespace or the mutation type. Most schemas have none. */
  #entrances: GraphQLNamedType[] | undefined;
  /** The types that are read as payloads, although their fields may be actions. */
  readonly doubtful: ReadonlySet<GraphQLNamedType>;

  constructor(schema: GraphQLSchema) {
    this.#schema = schema;
    const [query, mutation] = [schema.getQueryType(), schema.getMutationType()];
    this.#root = mutation && mutation !== query ? mutation : undefined;
    this.#readable = this.#reachedFrom([query, schema.getSubscriptionType()].flatMap((type) => type ?? []));
    const returned = new Set(fieldsOf(this.#root).flatMap((field) => this.objectsOf(field)));
    for (const type of returned) {
      if (!this.#hasShape(type) && !this.#groupsNamespaces(type, [])) continue;
      this.#found.add(type);
      for (const inner of fieldsOf(type).flatMap((field) => this.objectsOf(field))) returned.add(inner);
    }
    const mayAct = (type: GraphQLNamedType): boolean =>
      this.#readable.has(type)
        ? returned.has(type as GraphQLObjectType) && NAMESPACE_NAME.test(type.name)
        : looksActive(type);
    const reached = this.#reachedFrom([...returned].flatMap((type) => [type, ...typesOfFields(type)]));
    this.doubtful = new Set([...reached].filter((type) => !this.holdsActions(type) && mayAct(type)));
  }

  has(type: GraphQLNamedType): boolean {
    return this.#found.has(type);
  }

  /** Whether a field of this type may be an action. An interface's field is one if an implementation's is. */
  holdsActions(type: GraphQLNamedType): boolean {
    if (isInterfaceType(type)) return this.#membersOf(type).some((member) => this.holdsActions(member));
    return type === this.#root || this.#found.has(type);
  }

  /** The object types that a field can return. */
  objectsOf(field: Field): readonly GraphQLObjectType[] {
    return this.#membersOf(innermost(field.type));
  }

  /** The names with which a selection on this field would run an action, or enter a type that has some. */
  namesLeadingToActions(field: Field): string[] {
    const leads = (one: Field): boolean => this.objectsOf(one).some((type) => this.holdsActions(type));
    this.#entrances ??= Object.values(this.#schema.getTypeMap()).filter(
      (type) => !this.holdsActions(type) && fieldsOf(type).some(leads),
    );
    const reached = this.#entrances.length > 0 ? this.#reachedFrom([innermost(field.type)]) : undefined;
    const fields = [
      ...this.objectsOf(field).flatMap((type) => (this.holdsActions(type) ? fieldsOf(type) : [])),
      ...this.#entrances.flatMap((type) => (reached?.has(type) ? fieldsOf(type).filter(leads) : [])),
    ];
    return [...new Set(fields.map(({ name }) => name))].sort(compareText);
  }

  /** The namespaces whose names suggest that they are payloads after all. */
  namedAsPayloads(): GraphQLNamedType[] {
    return [...this.#found].filter(({ name }) => PAYLOAD_NAME.test(name));
  }

  #isCandidate(type: GraphQLObjectType): boolean {
    const isIdentified = fieldsOf(type).some(({ name }) => name === "id" || name === "clientMutationId");
    return type !== this.#root && !this.#readable.has(type) && !isIdentified;
  }

  #hasShape(type: GraphQLObjectType): boolean {
    return this.#isCandidate(type) && fieldsOf(type).some(({ args }) => args.some(isRequiredArgument));
  }

  /** An outer namespace may have no argument of its own, as in `admin { users { delete(id: 1) } }`. */
  #groupsNamespaces(type: GraphQLObjectType, outer: GraphQLObjectType[]): boolean {
    if (!this.#isCandidate(type) || PAYLOAD_NAME.test(type.name) || outer.includes(type)) return false;
    // The list is shared between branches, so that each type is looked at once.
    outer.push(type);
    const leads = (field: Field): boolean =>
      this.objectsOf(field).some((inner) => this.#hasShape(inner) || this.#groupsNamespaces(inner, outer));
    return NAMESPACE_NAME.test(type.name) ? fieldsOf(type).some(leads) : fieldsOf(type).every(leads);
  }

  #membersOf(type: GraphQLNamedType): readonly GraphQLObjectType[] {
    if (isAbstractType(type)) return this.#schema.getPossibleTypes(type);
    return isObjectType(type) ? [type] : [];
  }

  /** Follows fields and member types, but not the fields that are actions. */
  #reachedFrom(starts: GraphQLNamedType[]): Set<GraphQLNamedType> {
    const reached = new Set(starts);
    for (const type of reached) {
      for (const member of this.#membersOf(type)) reached.add(member);
      if (!this.holdsActions(type)) for (const inner of typesOfFields(type)) reached.add(inner);
    }
    return reached;
  }
}

export function fieldsOf(type: GraphQLNamedType | null | undefined): Field[] {
  return isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : [];
}

function typesOfFields(type: GraphQLNamedType): GraphQLNamedType[] {
  return fieldsOf(type).map((field) => innermost(field.type));
}

/** Whether a type that only mutations reach has a name, an argument or a field that suggests actions. */
function looksActive(type: GraphQLNamedType): boolean {
  const fields = fieldsOf(type);
  const has = (name: string): boolean => fields.some((field) => field.name === name);
  // A name such as `updateCount` or `createTime` is data, and its type tells it from an action.
  const isVerb = (field: Field): boolean => {
    const [verb, result] = [ACTION_NAME.exec(field.name)?.[0], innermost(field.type)];
    return verb !== undefined && (verb === field.name || result.name === "Boolean" || !isLeafType(result));
  };
  if (!isObjectType(type) || has("clientMutationId")) return false;
  return (
    NAMESPACE_NAME.test(type.name) || fields.some((field) => isVerb(field) || (!has("id") && field.args.length > 0))
  );
}
