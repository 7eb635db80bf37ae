/**
 * Finds the strongly connected components of a graph with Tarjan's algorithm, each listed after those it leads to. It
 * uses an explicit stack, because a long chain of references would overflow the call stack.
 */
export function components<T>(nodes: Iterable<T>, edgesOf: (node: T) => T[]): T[][] {
  const found: T[][] = [];
  /** The index of each node in `pending`, or Infinity once it belongs to a component. */
  const places = new Map<T, number>();
  const pending: T[] = [];
  const path: { edges: Iterator<T>; place: number; lowest: number }[] = [];
  const enter = (node: T): void => {
    const place = pending.push(node) - 1;
    places.set(node, place);
    path.push({ edges: edgesOf(node).values(), place, lowest: place });
  };

  for (const start of nodes) {
    if (!places.has(start)) enter(start);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const next = step.edges.next();
      if (!next.done) {
        const place = places.get(next.value);
        if (place === undefined) enter(next.value);
        else step.lowest = Math.min(step.lowest, place);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, step.lowest);
      if (step.lowest < step.place) continue;
      const component = pending.splice(step.place);
      for (const node of component) places.set(node, Infinity);
      found.push(component);
    }
  }
  return found;
}
