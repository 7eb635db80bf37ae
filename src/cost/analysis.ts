/** The token-cost report: how many tokens a model must read to use the tools. It is plain JSON. */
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
  /** This is absent if every tool is selected. */
  selection?: ListCost;
  catalog: CatalogCost;
}

export interface ServerCosts extends Costs {
  name: string;
}

/** The cost of tool definitions as an MCP host receives them, each as compact JSON. */
export interface DefinitionCost {
  /** The size of the input and output schemas in UTF-8. */
  schemaBytes: number;
  /** How many of an API's named schemas the tools use, each counted once. */
  sharedDefinitions: number;
  /** The tokens of the whole definitions. */
  tokens: number;
  /** The tokens of the name, description and input schema, which is what hosts usually give the model. */
  modelTokens: number;
}

export interface ListCost extends DefinitionCost {
  tools: number;
}

/** The cost of a tool's catalog path: the catalog pages that lead to it, its file and the types that it imports. */
export interface CatalogCost {
  medianTokens: number;
  maxTokens: number;
  /** The tokens of the paths to all selected tools, with each file counted once. */
  selectionTokens?: number;
}

export interface ToolCost extends DefinitionCost {
  server: string;
  /** The wire name. */
  name: string;
  function: string;
  description?: string;
  selected: boolean;
  /** The tokens of the catalog path to this tool alone. */
  catalogTokens: number;
}
