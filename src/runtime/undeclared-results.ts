import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../connect/disk.js";
import { messageOf, type Warn } from "../model/errors.js";
import type { Tool } from "../model/server.js";
import { SHAPES_FILE, type Observation, type Shapes } from "../model/shapes.js";
import type { DepartureCheck } from "../schema/departure.js";
import { withShape } from "../schema/learned/apply.js";
import { observe } from "../schema/learned/observe.js";

/** Names the file to which `run --learn` has a script append its observations, one JSON line each. */
export const LEARNING_LOG = "MCP_PROJECT_LEARNING_LOG";

export type Learner = (observation: Observation & { treeDir: string }) => void;

/** Looks at the results of tools that declare no output: learns from them, or warns where one departs from its shape. */
export class UndeclaredResults {
  learner: Learner | undefined = loggingLearner(process.env[LEARNING_LOG]);
  readonly #checks = new Map<string, Promise<DepartureCheck | undefined>>();
  #shapes: Promise<Shapes> | undefined;

  async see(treeDir: string, server: string, tool: Tool, value: unknown, warn: Warn): Promise<void> {
    if (this.learner) return this.learner({ treeDir, server, tool: tool.name, shape: observe(value) });
    const subject = `${server}/${tool.name}`;
    const check = this.#checks.get(subject) ?? this.#checkOf(treeDir, server, tool, warn);
    this.#checks.set(subject, check);
    const departure = (await check)?.(value);
    if (departure === undefined || this.#checks.get(subject) !== check) return;
    this.#checks.set(subject, Promise.resolve(undefined));
    warn(
      `${subject}: The result departs from its shape in ${SHAPES_FILE}: ${departure}. Run with --learn, or mend the schema there.`,
    );
  }

  async #checkOf(treeDir: string, server: string, tool: Tool, warn: Warn): Promise<DepartureCheck | undefined> {
    this.#shapes ??= loadShapes(join(treeDir, SHAPES_FILE), warn);
    const { output } = withShape(server, tool, await this.#shapes);
    return output === undefined ? undefined : (await import("../schema/departure.js")).departureCheck(output);
  }
}

/** The call has had its effect by now, so a damaged file only warns. */
async function loadShapes(path: string, warn: Warn): Promise<Shapes> {
  if (!existsSync(path)) return new Map();
  try {
    return (await import("../schema/learned/shapes-text.js")).parseShapes(readText(path, "shapes file"), path);
  } catch (error) {
    warn(messageOf(error));
    return new Map();
  }
}

/** Each line is written at once, so that a script that throws or exits loses nothing. */
function loggingLearner(path: string | undefined): Learner | undefined {
  if (!path) return undefined;
  const written = new Set<string>();
  return (observation) => {
    const line = `${JSON.stringify(observation)}\n`;
    if (!written.has(line)) appendFileSync(path, line);
    written.add(line);
  };
}
