/** Finds a switch for a fault that no table made, such as a model's. */
import type { Fault, Outline, Placement } from '../languages/language.ts';
import { nodeAt } from '../languages/shape.ts';
import { contains, Source, splice, type Splice } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { Subject } from '../project/project.ts';

/** These reach beyond the code that holds them: they make a generator, bind a name, or cut a chain short. */
const REACHES_OUT = /\byield\b|\bvar\b|:=|[?&]\./g;

/** Less what it leaves as it was, at both ends. */
function trimmed(text: string, { start, end, replacement }: Splice): Splice {
  const most = Math.min(end - start, replacement.length);
  let [head, tail] = [0, 0];
  while (head < most && text[start + head] === replacement[head]) head++;
  while (head + tail < most && text[end - 1 - tail] === replacement[replacement.length - 1 - tail]) tail++;
  return { start: start + head, end: end - tail, replacement: replacement.slice(head, replacement.length - tail) };
}

/** The smallest site of another fault that holds the change, and is one piece of syntax in the same role after it. */
async function borrowedSite(
  { source, language: { shape } }: Subject,
  outline: Outline,
  whole: Splice,
): Promise<Placement | undefined> {
  if (String(source.slice(whole).match(REACHES_OUT)) !== String(whole.replacement.match(REACHES_OUT))) return undefined;
  const [change, text] = [trimmed(source.text, whole), splice(source.text, whole)];
  const before = await shape.parse(source);
  const after = await shape.parse(new Source(source.path, source.encode(text))).catch(unlessTooDeep);
  const growth = text.length - source.text.length;
  const sites = outline.faults.flatMap(({ site, arm }) => (site && arm === undefined && contains(site, change) ? site : []));
  const site = sites
    .sort((a, b) => a.end - a.start - (b.end - b.start))
    .find(({ start, end }) => {
      const [old, now] = [before, after].map((root) => {
        const span = { start, end: root === after ? end + growth : end };
        let node = root && nodeAt(root, span);
        while (node?.parent?.start === span.start && node.parent.end === span.end && !shape.isList(node.parent))
          node = node.parent;
        return node?.start === span.start && node.end === span.end ? node : undefined;
      });
      const isInSamePlace = old?.role === now?.role && old?.parent?.type === now?.parent?.type;
      return old?.parent && now && isInSamePlace && (!shape.isList(old.parent) || old.type === now.type);
    });
  return site && { site, arm: text.slice(site.start, site.end + growth) };
}

/** With no switch, it is tried cold. */
export async function sited(subject: Subject, outline: Outline, fault: Fault): Promise<Fault> {
  const placement = outline.placementOf
    ? outline.placementOf(trimmed(subject.source.text, fault))
    : await borrowedSite(subject, outline, fault);
  return { ...fault, ...placement };
}
