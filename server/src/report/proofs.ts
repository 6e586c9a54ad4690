/** Shows a proof as the change that it makes. */
import type { Proof } from '../verdict/verdict.ts';

/** Such as `One more assertion in "cancels an order"`. */
export function describeProof({ form, name, insertions }: Proof): string {
  if (insertions) return `"${name}"`;
  if (form === 'assertion') return `One more assertion in "${name}"`;
  return form === 'row' ? `One more row for "${name}"` : 'A new test';
}

/** Ready to copy. Go's imports are stored as bare paths. */
export function withItsImports(proof: Proof): string {
  return [...proof.imports.map((line) => (line.startsWith('"') ? `import ${line}` : line)), addedBy(proof)].join('\n');
}

/** What it adds: a line, a row or a whole test. */
export function addedBy({ edit, source }: Proof): string {
  return edit ? [edit.becomes, edit.text].filter(Boolean).join('\n') : source;
}
