import { ProjectError } from "../../model/errors.js";
import type { Resources } from "../service.js";

/** Each URI goes to the set whose templates have its scheme. */
export function joinResources(sets: readonly Resources[]): Resources {
  const setFor = (uri: string): Resources | undefined =>
    sets.find(({ templates }) => templates[0]?.uriTemplate.startsWith(`${uri.split("//")[0]}//`));
  const templates = sets.flatMap((set) => set.templates);
  return {
    templates,
    list: async () => (await Promise.all(sets.map((set) => set.list()))).flat(),
    async read(uri) {
      const set = setFor(uri);
      if (set) return set.read(uri);
      throw new ProjectError(
        "usage",
        `There is no resource ${uri}.`,
        `The forms are: ${templates.map(({ uriTemplate }) => uriTemplate).join(", ")}.`,
      );
    },
    choices: async (template, variable, others) => (await setFor(template)?.choices(template, variable, others)) ?? [],
  };
}
