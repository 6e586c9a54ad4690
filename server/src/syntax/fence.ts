/** Markdown fences that hold any text. */

/** It is longer than any run of backticks in the text, so the text cannot close it. */
export function fenceFor(text: string, least = 3): string {
  return '`'.repeat(Math.max(least - 1, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
}

/** Text as a code span, which is padded where it holds a backtick of its own. */
export function codeSpan(text: string): string {
  const [fence, pad] = [fenceFor(text, 1), text.includes('`') ? ' ' : ''];
  return fence + pad + text + pad + fence;
}

/** Cuts a sentence at its code spans. Every second piece is code. */
export function splitAtCode(sentence: string): string[] {
  const pieces = sentence.split(/(?<!`)(`+)(?!`)([^]+?)(?<!`)\1(?!`)/);
  return pieces.flatMap((piece, index) =>
    index % 3 === 0 ? piece : index % 3 === 1 ? [] : piece.includes('`') ? piece.replace(/^ ([^]*) $/, '$1') : piece,
  );
}
