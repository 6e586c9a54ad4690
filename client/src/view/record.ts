/** Draws a signed record, and nothing that has been worked out since. */
import { AUDIT_COMMAND } from '../../../server/src/lsp/messages.ts';
import type { RecordView, ShownFunction, ShownVerdict } from '../../../server/src/lsp/view-model.ts';
import { STATUS_WORDS } from '../../../server/src/report/wording.ts';
import { percent } from '../../../server/src/verdict/grading.ts';
import type { Buttons } from './buttons.ts';
import { markup, type Markup, prose } from './markup.ts';
import { gapList, more, records, tests } from './parts.ts';

const UNVERIFIED = {
  tampered: 'Tampered',
  'unknown-key': 'Unknown signer',
  'unknown-version': 'From a newer Corral',
  malformed: 'Not a record',
};

export function record(view: RecordView, on: Buttons): Markup {
  const earlier =
    view.earlier.length > 1 &&
    markup`<details id="earlier"><summary><h2>Other records</h2></summary>${records(view.earlier, on)}</details>`;
  const body = view.state === 'verified' ? verdict(view, on) : view.state === 'unverified' && unverified(view, on);
  return markup`<p>${on.button('← What holds now', { own: 'workspace' }, 'link')}</p>${body}${earlier}`;
}

function unverified({ code, message }: Extract<RecordView, { state: 'unverified' }>, on: Buttons): Markup {
  return markup`<section class="banner bad" role="alert"><h1>${UNVERIFIED[code]}</h1><p>${message}</p>
    <p class="quiet">Nothing in it is shown, since nothing in it can be believed.</p>
    <p class="row">${code === 'unknown-key' && on.button("Choose the signer's key…", { own: 'key' }, 'primary')}
    ${on.button('Open another record…', { command: 'corral.verify' })}${on.button('Audit this file', { command: 'corral.auditFile' })}</p></section>`;
}

function verdict(view: ShownVerdict, on: Buttons): Markup {
  const { status, caught, missed, stale, gaps, critic, files } = view;
  return markup`${stale && markup`<section class="banner warn"><h2>Stale</h2><p>Since this record, ${stale}.</p>${on.button('Audit again', { command: AUDIT_COMMAND, args: [files[0], { files }] })}</section>`}
    <p class="quiet">The signed record of: ${view.scope}</p>
    <header><h1 class="${status}">${STATUS_WORDS[status]}</h1><span class="rate">${percent(view.killRate)}</span></header>
    ${meter(view)}<p class="quiet">${caught} of ${caught + missed} faults caught. The bar is ${percent(view.bar)}.</p>
    <p class="summary">${prose(view.summary)}</p>${view.reasons.map((each) => markup`<p class="reason">${prose(each)}</p>`)}
    ${gaps.length > 0 && markup`<h2>Gaps, worst first</h2>${gapList(gaps, on, false)}`}${more(view.moreGaps)}
    ${view.tests.length > 0 && markup`<h2>Weak tests</h2>${tests(view.tests, on)}`}
    ${critic && markup`<h2>Advice from ${critic}</h2><p class="quiet">${view.critique}. Advice changes no grade.</p>${tests(view.advice, on)}`}
    <details id="functions"><summary><h2>Functions</h2></summary>${view.functions.map(tally)}${more(view.moreFunctions)}</details>
    <details id="evidence"><summary><h2>Evidence</h2></summary>${rows(view.evidence)}${view.notes.map((each) => markup`<p class="quiet">${prose(each)}</p>`)}</details>
    <details id="record"><summary><h2>Signature</h2><span class="check">✓ Verified</span></summary>${rows(view.record)}${rows(view.subjects, 'hashes')}</details>
    <p class="row">${on.button('Export…', { own: 'export' })}${on.button('Open as text', { command: 'corral.openVerdictText' })}
    ${on.button('Open a record…', { command: 'corral.verify' })}</p>`;
}

function tally({ name, file, caught, missed, pseudoTested }: ShownFunction): Markup {
  return markup`<div class="function"><span class="name" title="${file}"><code>${name}</code>${pseudoTested && markup` <span class="quiet">passes when faked</span>`}</span>
    <span class="tally ${missed > 0 ? 'missed' : 'caught'}">${caught} of ${caught + missed}</span></div>`;
}

function rows(list: [string, string][], look = ''): Markup {
  return markup`<dl class="${look}">${list.map(([label, text]) => markup`<dt>${label}</dt><dd>${text}</dd>`)}</dl>`;
}

/** The kills side by side, by cause, with a tick at the bar. It is SVG, since the page allows no inline style. */
function meter({ kills, caught, missed, bar }: ShownVerdict): Markup {
  const causes = Object.entries(kills).filter(([, number]) => number > 0);
  let start = 0;
  const parts = causes.map(([cause, number]) => {
    const width = (100 * number) / (caught + missed);
    start += width;
    return markup`<rect class="${cause}" x="${start - width}%" y="3" width="${width}%" height="8"/>`;
  });
  return markup`<svg class="meter" aria-hidden="true"><rect class="track" y="3" width="100%" height="8"/>${parts}<line x1="${100 * bar}%" x2="${100 * bar}%" y2="14"/></svg>
    <ul class="legend">${causes.map(([cause, number]) => markup`<li class="${cause}">${number} by ${cause === 'unknown' ? 'unknown cause' : cause}</li>`)}${missed > 0 && markup`<li class="track">${missed} missed</li>`}</ul>`;
}
