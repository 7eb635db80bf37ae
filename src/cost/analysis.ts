/** What tools cost a model to read. Plain JSON. */
export interface Analysis {
  /** The encoding that every token was counted with. */
  tokenizer: string;
  total: Costs;
  servers: ServerCosts[];
  /** Every tool, heaviest first by `modelTokens`. */
  tools: ToolCost[];
}

export interface Costs {
  full: ListCost;
  /** Absent where no tool is left out. */
  selection?: ListCost;
  catalog: CatalogCost;
}

export interface ServerCosts extends Costs {
  name: string;
}

/** Of tool definitions as an MCP host is sent them, each as compact JSON. */
export interface DefinitionCost {
  /** Of the input and output schemas, in UTF-8. */
  schemaBytes: number;
  /** How many of an API's named schemas are reached, each counted once. */
  sharedDefinitions: number;
  /** Of the whole definitions. */
  tokens: number;
  /** Of name, description and input schema, which is what hosts usually give the model. */
  modelTokens: number;
}

export interface ListCost extends DefinitionCost {
  tools: number;
}

/** Of the paths through the tree: the catalog pages that lead to a tool, its file and the types that it imports. */
export interface CatalogCost {
  medianTokens: number;
  maxTokens: number;
  /** The paths to all selected tools, with each file read once. */
  selectionTokens?: number;
}

export interface ToolCost extends DefinitionCost {
  server: string;
  /** The wire name. */
  name: string;
  function: string;
  description?: string;
  selected: boolean;
  /** Of the path to this tool alone. */
  catalogTokens: number;
}
