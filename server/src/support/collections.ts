/** Small helpers for lists, which Node 20 lacks. */

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<Item, Key>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function sum(numbers: Iterable<number>): number {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

/** Orders text the same way in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Looks up a name that a project chose, which may be `constructor`. */
export function entryOf<Value>(table: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function without<Item>(items: readonly Item[], unwanted: Iterable<Item>): Item[] {
  const left = new Set(unwanted);
  return items.filter((item) => !left.has(item));
}

/** Works something out once for each object that does not change, such as a syntax tree. */
export function onceFor<Key extends object, Value>(workOut: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => (known.has(key) ? known : known.set(key, workOut(key))).get(key) as Value;
}

/** Compares by the first place in which they differ. */
export function compareScores(a: readonly number[], b: readonly number[]): number {
  return a.map((score, index) => score - (b[index] ?? 0)).find(Boolean) ?? 0;
}

/** Parts the items so that each set lies within one part. They keep their order. */
export function joinOverlapping<Item extends object>(items: readonly Item[], sets: readonly (readonly Item[])[]): Item[][] {
  const parents = new Map<Item, Item>();
  const rootOf = (item: Item): Item => {
    let root = item;
    for (let parent = parents.get(root); parent; parent = parents.get(root)) root = parent;
    if (root !== item) parents.set(item, root);
    return root;
  };
  for (const [first, ...others] of sets)
    for (const other of others) if (first && rootOf(other) !== rootOf(first)) parents.set(rootOf(other), rootOf(first));
  return [...groupBy(items, rootOf).values()];
}

/** At most so many of the items, evenly spaced. */
export function spreadOver<Item>(items: readonly Item[], most: number): Item[] {
  return items.filter((_, index) => (index * most) % items.length < most);
}

export function halves<Item>(items: readonly Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
