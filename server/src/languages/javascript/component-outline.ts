/** Cuts the outline of a component's code down to what its compiler can bear. */
import { contains, type Source, type Span } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { Fault, Outline } from '../language.ts';
import { componentIn } from './components.ts';
import { calleeOf } from './grammar.ts';

/** The compiler reads these calls, and they do not run as they are written. */
const MACRO = /^(define(Props|Emits|Expose|Options|Slots|Model|Page|PageMeta)|withDefaults|\$inspect)$/;

export function withinComponent(outline: Outline, root: SyntaxNode, { path, text }: Source): Outline {
  const { scripts, expressions } = componentIn(path, text);
  const macros = root.parts.filter((statement) => statement.findAll((node) => MACRO.test(calleeOf(node))).length > 0);
  // Svelte declares the name that `$: name = …` assigns, so that must stay a plain statement.
  const reactions = root.parts.flatMap((statement) =>
    statement.field('label')?.text === '$' ? (statement.field('body') ?? []) : [],
  );
  const isInScript = (span: Span): boolean =>
    scripts.some((each) => contains(each, span)) && !macros.some((each) => contains(each, span));
  const placed = (fault: Fault): Fault[] => {
    const { site = fault, replacement } = fault;
    if (isInScript(fault))
      return reactions.some((each) => each.type === 'expression_statement' && contains(site, each.parts[0] ?? each))
        ? [{ ...fault, site: undefined }]
        : [fault];
    const expression = expressions.find((each) => contains(each, site));
    const mark = text.charAt(expression?.end ?? 0);
    const endsAttribute = /['"]/.test(mark) && replacement.includes(mark);
    return expression && fault.site?.kind === 'expression' && !endsAttribute
      ? [{ ...fault, site: { ...fault.site, kind: 'template' } }]
      : [];
  };
  return {
    ...outline,
    functions: outline.functions.filter(isInScript),
    faults: outline.faults.flatMap(placed),
    statements: outline.statements.filter(isInScript),
    loops: outline.loops.filter(isInScript),
    twins: outline.twins?.filter(isInScript) ?? [],
  };
}
