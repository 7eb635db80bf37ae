import type { Warn } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { ScriptState } from "../../sandbox/script-state.js";

const UNKNOWN_CLIENT =
  "There is no state here: this client sends no MCP session id, so it cannot be told from other clients over HTTP.";
const CLIENTS_REMEMBERED = 10_000;

/** Each client's `state` in code mode. A client can vanish without a word, so the longest unused ones are dropped. */
export class ClientStates {
  /** The client that came last is at the end. Undefined marks one whose state was dropped. */
  readonly #states = new Map<string, ScriptState | undefined>();

  /** Gives the client's state, or the reason why it has none. */
  of(clientId: string | undefined, notify?: Warn): ScriptState | string {
    if (clientId === undefined) return UNKNOWN_CLIENT;
    const known = this.#states.get(clientId);
    if (this.#states.delete(clientId) && !known) notify?.("`state` was emptied, to make room for other clients.");
    let room = LIMITS.allStatesBytes;
    for (const [position, [id, state]] of [...this.#states].reverse().entries()) {
      room -= state?.size ?? 0;
      if (position >= CLIENTS_REMEMBERED) this.#states.delete(id);
      else if (room < 0) this.#states.set(id, undefined);
    }
    const state = known ?? new ScriptState();
    this.#states.set(clientId, state);
    return state;
  }
}
