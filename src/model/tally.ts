export function tally<T>(values: readonly T[]): Map<T, number> {
  const uses = new Map<T, number>();
  for (const value of values) uses.set(value, (uses.get(value) ?? 0) + 1);
  return uses;
}
