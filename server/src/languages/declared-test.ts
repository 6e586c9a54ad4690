/** A test as its file declares it. */
import type { Span } from '../syntax/source.ts';

export interface DeclaredTest extends Span {
  nameSpan: Span;
  /** What a runner may call it, the surest form first. */
  names: RegExp[];
  isProperty: boolean;
  /** A runner could be set up to report it, but by its name it is a helper, a fixture or a class. */
  isLikelyHelper?: boolean;
  /** A helper declares it, so its span holds only its title. */
  isTitleOnly?: boolean;
  /** It is a class, and stands for the tests that it inherits from another file. */
  isHeir?: boolean;
}
