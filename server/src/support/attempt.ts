/** For work whose failure only means that there is no value, such as reading a cache or parsing a stranger's reply. */

export function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function parseJson(text: string): unknown {
  return attempt((): unknown => JSON.parse(text));
}
