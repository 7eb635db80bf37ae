import { SHAPES_FILE } from "../model/shapes.js";
import { shorten } from "../model/text.js";
import { note } from "./terminal.js";

export function noteLearned(tools: readonly string[]): void {
  note(
    tools.length > 0
      ? `Learned the output of ${shorten(tools.join(", "), 400)}. Commit ${SHAPES_FILE} with the tree.`
      : "Nothing new was learned: each tool that answered declares its output, or fits the shape that is known.",
  );
}
