/** Markdown fences that hold any text. */

/** It is longer than any run of backticks in the text, so the text cannot close it. */
export function fenceFor(text: string, least = 3): string {
  return '`'.repeat(Math.max(least - 1, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
}
