/** Draws one audited file as it stands: its grade, its gaps, and what has been done about them. */
import { WRITE_WITH_MODEL, AUDIT_COMMAND, INSERT_COMMAND, RESTORE_COMMAND } from '../../../server/src/lsp/messages.ts';
import type { FileRow, ShownFile } from '../../../server/src/lsp/view-model.ts';
import { STATUS_WORDS, count, describeFiles } from '../../../server/src/report/wording.ts';
import { percent } from '../../../server/src/verdict/grading.ts';
import type { Buttons } from './buttons.ts';
import { totalOf, isStale } from './files.ts';
import { markup, type Markup, prose } from './markup.ts';
import { gapList, more, records, tests } from './parts.ts';

function meter(file: FileRow): Markup {
  const width = (number: number): number => (100 * number) / Math.max(1, totalOf(file));
  const signed = width(file.caught - file.caughtSince);
  return markup`<svg class="meter" aria-hidden="true"><rect class="track" y="3" width="100%" height="8"/><rect class="assertion" y="3" width="${signed}%" height="8"/>
    <rect class="since" x="${signed}%" y="3" width="${width(file.caughtSince)}%" height="8"/><line x1="${100 * file.bar}%" x2="${100 * file.bar}%" y2="14"/></svg>`;
}

function staleness({ uri, changedTests, changedCode, editedFunctions }: ShownFile, on: Buttons): Markup {
  const changed = [...changedCode, ...changedTests];
  const cause =
    changed.length > 0 ? `Some results depend on ${describeFiles(changed)}, which` : 'The code behind some results has';
  return markup`<section id="stale" class="banner warn"><h2>Stale</h2>
    ${editedFunctions.length > 0 && markup`<p>Edited since the audit: ${editedFunctions.map(({ name, place }) => markup`${on.link({ ...place, label: name })} `)}</p>`}
    ${(changed.length > 0 || editedFunctions.length === 0) && markup`<p>${prose(cause)} changed after the audit.</p>`}
    ${on.button('Audit again', { command: AUDIT_COMMAND, args: [uri] })}</section>`;
}

function grade({ status, scope, reasons }: NonNullable<ShownFile['grade']>): Markup {
  return markup`<p><strong class="${status}">${STATUS_WORDS[status]}</strong> <span class="quiet">in the audit of ${prose(scope)}</span></p>
    ${reasons.map((each) => markup`<p class="reason">${prose(each)}</p>`)}`;
}

export function shownFile(file: ShownFile, isRunning: boolean, on: Buttons): Markup {
  const { uri, label, caught, caughtSince, waiting, shownGaps, proofs, settled, weakTests } = file;
  const isWhole = !isStale(file) && !file.isPartial && waiting === 0 && !file.isCancelled && totalOf(file) > 0;
  const scope = file.isPartial ? ' in the functions that were audited' : waiting > 0 ? ' so far' : '';
  return markup`<header><h1 title="${label}">${label.split('/').at(-1)}</h1>${isWhole && markup`<span class="rate">${percent(caught / totalOf(file))}</span>`}</header>${meter(file)}
    <p class="quiet">${caught + file.missed > 0 && `${caught} of ${caught + file.missed} faults caught${scope}${caughtSince > 0 ? `, ${caughtSince} of them since the audit` : ''}. `}${file.stale > 0 && `${count(file.stale, 'result is', 'results are')} stale. `}The bar is ${percent(file.bar)}.</p>
    ${file.grade && !isRunning && grade(file.grade)}
    ${isStale(file) && !isRunning && staleness(file, on)}
    ${file.isCancelled && !isRunning && markup`<section class="banner warn"><h2>Partial, and not signed</h2><p>The audit was stopped with ${count(waiting, 'fault')} still to try. The next one goes on from here.</p>${on.button('Go on', { command: AUDIT_COMMAND, args: [uri] })}</section>`}
    ${shownGaps.length > 0 && markup`<h2>Gaps, worst first</h2>`}
    ${shownGaps.filter((each) => each.proofs.length > 0).length > 1 && markup`<p class="row">${on.button(`Insert all ${proofs.length} proofs`, { command: INSERT_COMMAND, args: [uri, proofs] })}</p>`}
    ${shownGaps.filter((each) => each.proofs.length === 0 && !each.isHarmless && !each.isProvisional).length > 1 && markup`<p class="row">${on.button('Write tests for this file', { command: WRITE_WITH_MODEL, args: [uri, null] })}</p>`}
    ${gapList(shownGaps, on, true)}${more(file.gaps - shownGaps.length)}
    ${settled.length > 0 && markup`<h2>Closed or dismissed</h2>`}
    ${settled.map(({ place, change, how, dismissed }) => markup`<article class="test"><p>${on.link(place)} ${prose(change)}</p><p class="quiet">${how} ${dismissed !== undefined && on.button('Undo', { command: RESTORE_COMMAND, args: [uri, ...dismissed] }, 'link')}</p></article>`)}
    ${weakTests.length > 0 && markup`<h2>Weak tests</h2>${tests(weakTests, on)}`}
    ${file.records.length > 0 && markup`<h2>Signed ${file.records.length === 1 ? 'record' : 'records'}</h2>${records(file.records, on)}`}`;
}
