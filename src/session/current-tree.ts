import { skimWhole } from "../model/lock-skim.js";
import type { Server, Tool } from "../model/server.js";
import { lockStamp, requireLock } from "../project/tree/read-lock.js";
import type { KnownTree } from "../runtime/client.js";
import { knownTree } from "../runtime/locate-tree.js";

/** A tree as it is on disk now. Its lock file is parsed again only when it has been written again. */
export class CurrentTree implements KnownTree {
  readonly dir: string;
  #read: { stamp: string; servers: Server[]; known: KnownTree } | undefined;

  constructor(dir: string) {
    this.dir = dir;
  }

  servers(): Server[] {
    const stamp = lockStamp(this.dir);
    if (this.#read?.stamp !== stamp) {
      const { servers } = requireLock(this.dir);
      this.#read = { stamp, servers, known: knownTree(this.dir, skimWhole(servers)) };
    }
    return this.#read.servers;
  }

  tool(server: string, name: string): Tool | undefined {
    return this.#read?.known.tool(server, name);
  }
}
