export type { McpClient } from "./runtime/transports/mcp/own-client.js";
export type { Analysis } from "./cost/analysis.js";
export { ProjectError, type ErrorCode } from "./model/errors.js";
export type { ExecuteResult, Executor } from "./model/executor.js";
export type { CatalogDetail, CatalogFormat, ImportExtension } from "./model/output.js";
export type { Selection } from "./model/source.js";
export type { ServerToolEntry, ToolEntry } from "./model/tool-entry.js";
export type { SearchHit, SuggestedTool, SuggestResult } from "./search/finder.js";
export { analyze, generate, search, suggest } from "./library/functions.js";
export type { GenerateOptions, GenerateResult, OpenApiInput, SearchOptions } from "./library/functions.js";
export type { ServerInput, ServerInputs, ToolsOptions } from "./library/functions.js";
export {
  openProject,
  type HandlerOptions,
  type OpenOptions,
  type Project,
  type TreeChanges,
} from "./library/project.js";
export type { ProjectOptions, SourceOptions } from "./project/options.js";
export type { CallOptions } from "./runtime/call-options.js";
export { ToolError } from "./runtime/tool-error.js";
export { SandboxExecutor, type ExecuteOptions } from "./sandbox/engine/executor.js";
export type { SandboxLimits } from "./sandbox/engine/protocol.js";
