import { shortHash } from "../../model/names.js";
import { tally } from "../../model/tally.js";

const LONGEST = 64;

/** A name for each, within what hosts accept. One that is fine keeps it, and a rival gets its `prefix` or a hash. */
export function hostNames(items: readonly { name: string; prefix?: string }[], unsafe: RegExp): string[] {
  const safe = (name: string): string => name.replace(unsafe, "_");
  const owners = new Map<string, Set<string | undefined>>();
  for (const { name, prefix } of items) owners.set(safe(name), (owners.get(safe(name)) ?? new Set()).add(prefix));
  const wishes = items.map(({ name, prefix }) =>
    (owners.get(safe(name))?.size ?? 0) > 1 ? `${prefix}_${name}` : name,
  );
  const [exact, rivals] = [tally(wishes), tally(wishes.map(safe))];
  return wishes.map((wish, i) => {
    const isOwn = rivals.get(safe(wish)) === 1 || (wish === safe(wish) && exact.get(wish) === 1);
    if (isOwn && wish !== "" && wish.length <= LONGEST) return safe(wish);
    const hash = shortHash(`${items[i]?.prefix}/${items[i]?.name}`);
    return `${safe(wish).slice(0, LONGEST - hash.length - 1)}_${hash}`;
  });
}
