/** A test as its file declares it. */
import type { Span } from '../syntax/source.ts';

export interface DeclaredTest extends Span {
  nameSpan: Span;
  /** What a runner may call it, the surest form first. */
  names: RegExp[];
  isProperty: boolean;
}
