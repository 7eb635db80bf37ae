import type { Surroundings } from "../model/endpoint.js";
import type { Warn } from "../model/errors.js";
import type { Files } from "../model/output.js";
import type { Server, SourceTool } from "../model/server.js";
import type { Source } from "../model/source.js";

export interface SourceContext extends Surroundings {
  warn: Warn;
  /** How long a server may take to start and to answer each request. */
  connectTimeoutMs?: number;
  maxMessageBytes?: number;
  /** Given under `--watch`. */
  watcher?: Watcher;
  /** For a reader that `usesOthers`: the other servers, and their code as the tree would have it. */
  others?: () => Promise<{ servers: Server[]; files: Files }>;
  /** Files that exist only in memory, by absolute path. */
  unsaved?: ReadonlyMap<string, string>;
}

/** Told what a source depends on, so that it is read again when that changes. */
export interface Watcher {
  /** A file or folder that is about to be read. It need not exist. */
  file(path: string): void;
  /** The source cannot say when it changes. */
  poll(): void;
  changed: () => void;
  /** Holds a connection open from one reading to the next, for as long as each asks for the same key. */
  keep<T extends Kept>(key: string, open: () => Promise<T>): Promise<T>;
}

export interface Kept {
  readonly closed: boolean;
  close(): Promise<void>;
}

/** A server that a source names, not yet read. Each is loaded alone, so that one failure spares the others. */
export interface PendingServer {
  /** Its folder, where that is known without reading it. */
  name: string | undefined;
  /** For progress and errors. Holds no secret. */
  label: string;
  load(): Promise<LoadedServer>;
}

export interface LoadedServer {
  server: Server<SourceTool>;
  /** Literal secrets of the source, by the variable that stands for each in the tree. */
  secrets: Record<string, string>;
}

/** All that the rest of the product knows of a kind of source. */
export interface SourceReader<S extends Source> {
  /** Fails only where the source as a whole is bad, such as a config that does not parse. */
  servers(source: S, context: SourceContext): Promise<PendingServer[]>;
  /** The source as the lock file may hold it: literal secrets replaced by variables named after `folder`. */
  record(source: S, folder: string, context: SourceContext): S;
  /** Equal for two sources that name the same thing, whatever their folder, headers or secrets. */
  identity(source: S, context: SourceContext): string;
  /** Its tools call other sources' tools, so it is read after them. */
  usesOthers?: boolean;
}
