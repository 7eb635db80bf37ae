import { NotCalled } from "../../model/errors.js";
import type { Server } from "../../model/server.js";
import { selfContained } from "../../schema/prune.js";
import { argumentCheck, type ArgumentCheck } from "../../schema/validate/argument-check.js";
import type { Middleware } from "../client.js";

/** Refuses a call whose arguments do not fit its tool's input schema. `servers` hold the shared definitions. */
export function validate(servers: readonly Server[]): Middleware {
  const checks = new Map<string, ArgumentCheck>();
  return async (request, next, { tree }) => {
    if (request.options.skipValidation) return next(request);
    const id = `${request.server}/${request.tool}`;
    let check = checks.get(id);
    if (!check) {
      const tool = tree.tool(request.server, request.tool);
      if (!tool) throw new NotCalled("invalid", `There is no tool ${id}.`);
      const definitions = servers.find(({ name }) => name === request.server)?.definitions;
      checks.set(id, (check = argumentCheck(selfContained(tool.input, definitions))));
    }
    const checked = check(request.input);
    if ("problems" in checked) throw new NotCalled("invalid", `${id} was not called: ${checked.problems}.`);
    return next({ ...request, input: checked.input });
  };
}
