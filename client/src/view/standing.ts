/** Draws the workspace: every audited file with its standing, and the gaps of the one that is shown. */
import { WRITE_WITH_MODEL, AUDIT_COMMAND, INSERT_COMMAND, RESTORE_COMMAND } from '../../../server/src/lsp/messages.ts';
import type { FileRow, ShownFile, WorkspaceView } from '../../../server/src/lsp/view-model.ts';
import { count, describeFiles } from '../../../server/src/report/wording.ts';
import { percent } from '../../../server/src/verdict/grading.ts';
import type { Buttons } from './buttons.ts';
import { markup, type Markup, prose } from './markup.ts';
import { gapList, more, records, tests } from './parts.ts';

const totalOf = ({ caught, missed, stale, waiting }: FileRow): number => caught + missed + stale + waiting;
const isStale = ({ stale, edited }: FileRow): boolean => stale + edited > 0;

function row(file: FileRow, isShown: boolean, on: Buttons): Markup {
  const state = isStale(file) ? 'stale' : file.gaps > 0 ? count(file.gaps, 'gap') : file.waiting > 0 ? 'unfinished' : 'no gap';
  return markup`<li class="function ${isShown && 'shown'}"><span class="name">${on.button(file.label, { go: { uri: file.uri, label: '', range: undefined } }, 'link')}</span>
    <span class="tally ${state === 'no gap' ? 'caught' : 'missed'}">${file.caught} of ${totalOf(file)}, ${state}</span></li>`;
}

function meter(file: FileRow): Markup {
  const width = (number: number): number => (100 * number) / Math.max(1, totalOf(file));
  const signed = width(file.caught - file.caughtSince);
  return markup`<svg class="meter" aria-hidden="true"><rect class="track" y="3" width="100%" height="8"/><rect class="assertion" y="3" width="${signed}%" height="8"/>
    <rect class="since" x="${signed}%" y="3" width="${width(file.caughtSince)}%" height="8"/><line x1="${100 * file.bar}%" x2="${100 * file.bar}%" y2="14"/></svg>`;
}

function staleness({ uri, stale, changedTests, editedFunctions }: ShownFile, on: Buttons): Markup {
  const where = changedTests.length > 0 ? ` in ${describeFiles(changedTests)}` : '';
  return markup`<section class="banner warn"><h2>Stale</h2>
    ${stale > 0 && markup`<p>${count(stale, 'result rests', 'results rest')} on tests${where} that have since changed or gone.</p>`}
    ${editedFunctions.length > 0 && markup`<p>Edited since the audit, or using a constant that was: ${editedFunctions.map(({ name, place }) => markup`${on.link({ ...place, label: name })} `)}</p>`}
    ${on.button('Audit again', { command: AUDIT_COMMAND, args: [uri] })}</section>`;
}

function shownFile(file: ShownFile, isRunning: boolean, on: Buttons): Markup {
  const { uri, label, caught, caughtSince, waiting, shownGaps, proofs, settled, weakTests } = file;
  const isWhole = !isStale(file) && !file.isPartial && waiting === 0 && !file.isCancelled && totalOf(file) > 0;
  const scope = file.isPartial ? ' in the functions that were audited' : waiting > 0 ? ' so far' : '';
  return markup`<header><h1 title="${label}">${label.split('/').at(-1)}</h1>${isWhole && markup`<span class="rate">${percent(caught / totalOf(file))}</span>`}</header>${meter(file)}
    <p class="quiet">${caught} of ${totalOf(file) - waiting} faults caught${scope}${caughtSince > 0 && `, ${caughtSince} of them since the signed record`}. The bar is ${percent(file.bar)}.</p>
    ${isStale(file) && !isRunning && staleness(file, on)}
    ${file.isCancelled && !isRunning && markup`<section class="banner warn"><h2>Partial, and not signed</h2><p>The audit was stopped with ${count(waiting, 'fault')} still to try. The next one goes on from here.</p>${on.button('Go on', { command: AUDIT_COMMAND, args: [uri] })}</section>`}
    ${shownGaps.length > 0 && markup`<h2>Gaps, worst first</h2>`}
    ${shownGaps.filter((each) => each.proofs.length > 0).length > 1 && markup`<p class="row">${on.button(`Insert all ${proofs.length} proofs`, { command: INSERT_COMMAND, args: [uri, proofs] })}</p>`}
    ${shownGaps.filter((each) => each.proofs.length === 0 && !each.isHarmless && !each.isProvisional).length > 1 && markup`<p class="row">${on.button('Write tests for this file', { command: WRITE_WITH_MODEL, args: [uri, null] })}</p>`}
    ${gapList(shownGaps, on, true)}${more(file.gaps - shownGaps.length)}
    ${settled.length > 0 && markup`<h2>Settled, and not signed</h2>`}
    ${settled.map(({ place, change, how, dismissed }) => markup`<article class="test"><p>${on.link(place)} ${prose(change)}</p><p class="quiet">${how} ${dismissed !== undefined && on.button('Undo', { command: RESTORE_COMMAND, args: [uri, dismissed] }, 'link')}</p></article>`)}
    ${weakTests.length > 0 && markup`<h2>Weak tests</h2>${tests(weakTests, on)}`}
    ${file.records.length > 0 && markup`<h2>Signed ${file.records.length === 1 ? 'record' : 'records'}</h2>${records(file.records, on)}`}`;
}

export function workspace({ files, shown }: WorkspaceView, isRunning: boolean, on: Buttons): Markup {
  const list =
    files.length > 1 &&
    markup`<details id="files" ${files.length <= 8 && 'open'}><summary><h2>${count(files.length, 'audited file')}</h2></summary><ul>${files.map((file) => row(file, file.uri === shown?.uri, on))}</ul></details>`;
  return markup`${list}${shown && shownFile(shown, isRunning, on)}`;
}
