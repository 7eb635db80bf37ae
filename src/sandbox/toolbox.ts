import { posix } from "node:path";
import { emitServerCode } from "../emit/code/server-code.js";
import { DEFAULT_OUTPUT, type Files } from "../model/output.js";
import { toolFile, type FoundTool, type Server } from "../model/server.js";
import type { Shapes } from "../model/shapes.js";
import { withShapes } from "../schema/learn/apply.js";

const TYPE_IMPORT = /^import type \{ .* \} from "(\.\/.+)\.js";$/gm;

/** Holds the served tools and their TypeScript, which is generated for each server on first use. */
export class Toolbox {
  servers: Server[];
  /** The servers before selection. Code is generated from these, so that shared types match the tree's files. */
  #all: Server[];
  readonly #code = new Map<string, Promise<Files>>();

  constructor(servers: Server[], all: Server[]) {
    this.servers = servers;
    this.#all = all;
  }

  /** Applies newly learned shapes, and drops the server's cached code. */
  reshape(server: string, shapes: Shapes): void {
    this.servers = withShapes(this.servers, shapes);
    this.#all = withShapes(this.#all, shapes);
    this.#code.delete(server);
  }

  /** Returns each tool's file, followed by the files of the shared types that it imports. */
  async filesOf(tools: readonly FoundTool[]): Promise<Files> {
    const files: Files = new Map();
    for (const { server, tool } of tools) {
      const code = await this.#codeOf(server);
      const paths = new Set([toolFile(server.name, tool)]);
      for (const path of paths) {
        const text = code.get(path) ?? "";
        files.set(path, text);
        for (const [, target] of text.matchAll(TYPE_IMPORT)) paths.add(posix.join(posix.dirname(path), `${target}.ts`));
      }
    }
    return files;
  }

  #codeOf(server: Server): Promise<Files> {
    const whole = this.#all.find(({ name }) => name === server.name) ?? server;
    const code = this.#code.get(server.name) ?? emitServerCode(whole, DEFAULT_OUTPUT, () => {});
    this.#code.set(server.name, code);
    return code;
  }
}
