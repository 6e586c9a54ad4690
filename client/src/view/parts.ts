/** What a file's standing and a signed record both show. */
import {
  DISMISS_HARMLESS_COMMAND,
  WRITE_WITH_MODEL,
  DISMISS_PROMPT,
  INSERT_COMMAND,
  OPEN_NEAREST_TEST,
  PREVIEW_PROOFS,
  SHOW_MUTANT,
} from '../../../server/src/lsp/messages.ts';
import type { Earlier, ShownFault, ShownGap, ShownTest } from '../../../server/src/lsp/view-model.ts';
import { count } from '../../../server/src/report/wording.ts';
import type { Buttons } from './buttons.ts';
import { breakable, markup, type Markup, prose } from './markup.ts';

const KINDS = { unreached: 'never runs', 'needs-input': 'needs an input', 'needs-assertion': 'needs an assertion' };

export function more(number: number): Markup | false {
  return number > 0 && markup`<p class="quiet">And ${number} more, in the text verdict.</p>`;
}

function fault({ id, place, outcome, before, after, witness, remark }: ShownFault, on: Buttons, isLive: boolean): Markup {
  const lines = [...before.map((line) => markup`<del>${line}</del>`), ...after.map((line) => markup`<ins>${line}</ins>`)];
  const args = [place.uri, id];
  return markup`<article class="fault"><p>${on.link(place)} <span class="quiet">${outcome}</span></p><pre class="diff">${lines}</pre>
    ${witness ? markup`<p>${prose(witness)}</p>` : remark && markup`<p class="quiet">${remark}</p>`}
    ${isLive && markup`<p class="row">${on.button('Diff', { command: SHOW_MUTANT, args })}${on.button('Dismiss this fault…', { command: DISMISS_PROMPT, args })}</p>`}</article>`;
}

/** Only what `isLive`, and not a record's account of it, can be acted on. */
function gap(
  {
    id,
    kind,
    message,
    place,
    faults,
    size,
    proofs,
    isProvisional,
    isOutdated,
    hasNearestTest,
    opinion,
    isHarmless,
    partProof,
  }: ShownGap,
  on: Buttons,
  isLive: boolean,
): Markup {
  const args = [place.uri, proofs.map((proof) => proof.id)];
  const buttons = isLive && [
    proofs.length > 0 &&
      on.button(
        proofs.length === 1 ? 'Insert test' : `Insert ${proofs.length} tests`,
        { command: INSERT_COMMAND, args },
        'primary',
      ),
    proofs.length > 0 && on.button('Preview', { command: PREVIEW_PROOFS, args }),
    isHarmless && on.button('Dismiss as harmless', { command: DISMISS_HARMLESS_COMMAND, args: [place.uri, id] }),
    proofs.length === 0 && !isProvisional && on.button('Write a test', { command: WRITE_WITH_MODEL, args: [place.uri, id] }),
    hasNearestTest && on.button('Nearest test', { command: OPEN_NEAREST_TEST, args: [place.uri, id] }),
    !isHarmless && !isProvisional && on.button('Dismiss…', { command: DISMISS_PROMPT, args: [place.uri, id] }),
  ];
  const written = proofs.map(
    ({ title, added, author }) =>
      markup`<p class="quiet">${title}${author !== 'search' && `, by ${author}`}:</p><pre tabindex="0">${added}</pre>`,
  );
  return markup`<article id="${id}" class="gap ${isOutdated && 'outdated'}"><p>${on.link(place)} <span class="quiet">${isProvisional && 'provisional, '}${isOutdated && 'stale, '}${KINDS[kind]}</span></p><p>${prose(message)}</p>
    ${opinion && markup`<p class="quiet">${prose(opinion)}</p>`}${partProof && markup`<p class="quiet">The proof ${partProof}.</p>`}
    <p class="row">${buttons}</p>
    <details id="gap ${id}"><summary>${size === 1 ? 'Its fault' : `Its ${size} faults`}${proofs.length > 0 && (proofs.length > 1 ? ' and its proofs' : ' and its proof')}</summary>${faults.map((each) => fault(each, on, isLive))}${more(size - faults.length)}${written}</details></article>`;
}

/** Those that a model thinks harmless are folded away at the end. */
export function gapList(all: ShownGap[], on: Buttons, isLive: boolean): Markup {
  const harmless = all.filter(({ isHarmless }) => isHarmless);
  const [first] = harmless;
  const others = all.filter(({ isHarmless }) => !isHarmless).map((each) => gap(each, on, isLive));
  if (!first) return markup`${others}`;
  const dismissAll =
    isLive && on.button('Dismiss all as harmless', { command: DISMISS_HARMLESS_COMMAND, args: [first.place.uri, null] });
  return markup`${others}<details id="harmless"><summary>${count(harmless.length, 'gap')} that a model thinks harmless</summary>
    <p class="quiet">They count in the grade until you dismiss them.</p><p class="row">${dismissAll}</p>${harmless.map((each) => gap(each, on, isLive))}</details>`;
}

export function tests(all: ShownTest[], on: Buttons): Markup {
  return markup`${all.map(({ name, finding, place }) => markup`<article class="test"><p><strong>${breakable(name)}</strong></p><p>${prose(finding)}</p><p>${on.link(place)}</p></article>`)}`;
}

export function records(all: Earlier[], on: Buttons): Markup {
  const when = (time: string | undefined): string =>
    time ? new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }) : '';
  return markup`<ul>${all.map(({ sequence, title, time }) => markup`<li>${on.button(title, { open: sequence }, 'link')} <span class="quiet">${when(time)}</span></li>`)}</ul>`;
}
