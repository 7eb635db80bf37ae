import { listOr, objectOr, type Json } from "../../../model/json.js";
import type { ApiDocument } from "../document.js";
import { textOf } from "./operations.js";

/** The first server of a list, with its variables at their defaults. It stays relative where nothing can resolve it. */
export function serverUrl(servers: Json | undefined, document: ApiDocument): string | undefined {
  const urls = listOr(servers).flatMap((server) => {
    const { url, variables } = objectOr(server);
    const fill = (placeholder: string, name: string): string => {
      const { default: usual, enum: choices } = objectOr(objectOr(variables)[name]);
      return usual === "" ? "" : (textOf(usual ?? listOr(choices)[0]) ?? placeholder);
    };
    // A dollar sign would make the document's text a variable of ours.
    return (
      textOf(url)
        ?.replace(/\{([^{}]*)\}/g, fill)
        .replaceAll("$", "%24") ?? []
    );
  });
  const usable = urls.filter((url) => !url.includes("{")).map((url) => absolute(url, document.url));
  const isHome = (url: string): boolean =>
    document.url !== undefined && URL.canParse(url) && new URL(url).origin === new URL(document.url).origin;
  const [first] = usable;
  // Swagger lists one host under both schemes. The one that served the document is known to work.
  const home = usable.find((url) => isHome(url) && url.replace(/^\w+:/, "") === first?.replace(/^\w+:/, ""));
  return (home ?? first)?.replace(/(?<=.)\/$/, "");
}

export function absolute(url: string, base: string | undefined): string {
  if (base === undefined && url.startsWith("//")) return `https:${url}`;
  return URL.canParse(url, base) ? new URL(url, base).href : url;
}

export const isAbsoluteUrl = (url: string | undefined): url is string => url !== undefined && /^https?:\/\//i.test(url);
