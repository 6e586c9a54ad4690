/** Rewrites nested spans of a text in one pass, each around the rewritten text inside it. */
import type { Span } from './source.ts';

export interface Wrap extends Span {
  render(inner: string): string;
}

/** Spans must nest. Of two equal spans, the one given first goes outside; an empty span goes before what starts there. */
export function weave(text: string, wraps: readonly Wrap[], part: Span = { start: 0, end: text.length }): string {
  const isEmpty = (wrap: Wrap): number => Number(wrap.start === wrap.end);
  const ordered = wraps.toSorted((a, b) => a.start - b.start || isEmpty(b) - isEmpty(a) || b.end - a.end);
  let next = 0;

  function render(start: number, end: number, outermost: boolean): string {
    let result = '';
    let offset = start;
    for (let wrap = ordered[next]; wrap && (outermost || wrap.start < end); wrap = ordered[next]) {
      if (wrap.end > end) throw new Error(`Spans overlap at offset ${wrap.start}.`);
      next++;
      result += text.slice(offset, wrap.start) + wrap.render(render(wrap.start, wrap.end, false));
      offset = wrap.end;
    }
    return result + text.slice(offset, end);
  }
  return render(part.start, part.end, true);
}
