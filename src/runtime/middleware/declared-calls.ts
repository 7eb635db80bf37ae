import { ProjectError } from "../../model/errors.js";
import type { Middleware } from "../client.js";

/**
 * Lets a workflow call only the tools that generation found in its code. The workflow was selected, and perhaps marked
 * read-only, on the strength of that list.
 */
export const declaredCalls: Middleware = async (request, next, { tree }) => {
  const { workflow } = request.options;
  if (!workflow) return next(request);
  const id = `${request.server}/${request.tool}`;
  if (tree.tool(request.server, request.tool)?.name !== request.tool)
    throw new ProjectError("usage", `There is no tool ${id}.`);
  if (tree.tool(workflow.server, workflow.tool)?.uses?.includes(id)) return next(request);
  throw new ProjectError(
    "usage",
    `${id} was not called: the workflow is not known to use it. Import it by name, and generate again.`,
  );
};
