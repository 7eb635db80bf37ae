import { badArgument } from "./message.js";

/** `JSON.stringify`, but a bigint is written as a number with all its digits, and a file is not silently `{}`. */
export function jsonText(value: unknown): string {
  let mark: string | undefined;
  const text = JSON.stringify(value, (key, item: unknown) => {
    if (item instanceof Blob) {
      const reason = `${key ? `The field ${JSON.stringify(key)}` : "The value"} is a file, which JSON cannot hold.`;
      throw badArgument(reason, "Pass its content as a string, encoded as the API asks.");
    }
    return typeof item === "bigint" ? `${(mark ??= crypto.randomUUID())}${item}` : item;
  });
  return mark === undefined ? text : text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
