/** HTML in which every interpolated string is escaped, so that source, test names and model output stay text. */
import { splitAtCode } from '../../../server/src/syntax/fence.ts';

type Part = Markup | string | number | false | undefined | Part[];

export class Markup {
  constructor(readonly text: string) {}
}

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  return part === false || part === undefined
    ? ''
    : String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not named `html`, which a formatter would take as leave to move the white space. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((text, index) => text + render(parts[index])).join(''));
}

/** Lets a narrow view break a path or a test's id between its parts, and not in mid-word. */
export function breakable(text: string): Markup {
  return new Markup(
    text
      .split(/(?<=\w\/|\w::|[a-z]_)(?=\w)|(?=:\d+$)/)
      .map(render)
      .join('<wbr>'),
  );
}

/** Corral's sentences put code between backticks. */
export function prose(text: string): Markup {
  return markup`${splitAtCode(text).map((piece, index) => (index % 2 === 1 ? markup`<code>${piece}</code>` : breakable(piece)))}`;
}
