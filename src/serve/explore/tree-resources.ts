import { unescape } from "node:querystring";
import { ProjectError } from "../../model/errors.js";
import type { Files } from "../../model/output.js";
import { didYouMean } from "../../model/nearest.js";
import type { Resources } from "../service.js";

const ROOT = "tree:///";

/** The catalog pages and the tools' files. Their relative links resolve, since each URI is the file's path. */
export function treeResources(servers: readonly string[], load: () => Promise<Files>): Resources {
  return {
    templates: [
      {
        uriTemplate: `${ROOT}{+file}`,
        name: "file",
        description: "A catalog page or a tool's TypeScript, by its path",
      },
    ],
    list: async () =>
      ["catalog.md", ...servers.map((name) => `${name}/catalog.md`)].map((name) => ({
        uri: ROOT + encodeURI(name),
        name,
        mimeType: "text/markdown",
      })),
    async read(uri) {
      const files = await load();
      const path = unescape(uri.slice(ROOT.length));
      const text = files.get(path) ?? files.get(path.replace(/\.js$/, ".ts"));
      if (text !== undefined)
        return [{ uri, mimeType: path.endsWith(".md") ? "text/markdown" : "text/x-typescript", text }];
      throw new ProjectError(
        "usage",
        `There is no file ${JSON.stringify(path)}.`,
        didYouMean(path, files.keys(), `Start at ${ROOT}catalog.md.`),
      );
    },
    choices: async () => [...(await load()).keys()],
  };
}
