/** Draws each state of the sidebar. A button carries only a number: what it does stays on this side of the webview. */
import { DISMISS_PROMPT, INSERT_COMMAND, SHOW_MUTANT } from '../../../server/src/lsp/messages.ts';
import type {
  Earlier,
  Place,
  RecordView,
  ShownFault,
  ShownFunction,
  ShownGap,
  ShownTest,
  ShownVerdict,
} from '../../../server/src/lsp/view-model.ts';
import { STATUS_WORDS } from '../../../server/src/report/wording.ts';
import { percent } from '../../../server/src/verdict/grading.ts';
import type { Refused, Remedy } from '../remedies.ts';
import { markup, type Markup, prose } from './markup.ts';

export type Action = Omit<Remedy, 'title'> | { go: Place } | { open: number } | { own: 'export' | 'key' | 'latest' };

export interface State {
  view: RecordView | undefined;
  running: { title: string; text: string } | undefined;
  refusal: { answer: Refused; remedies: Remedy[] } | undefined;
  /** A record that the user picked, in place of the latest. */
  isPicked: boolean;
}

const UNVERIFIED = {
  tampered: 'Tampered',
  'unknown-key': 'Unknown signer',
  'unknown-version': 'From a newer Corral',
  malformed: 'Not a record',
};
const KINDS = { unreached: 'never runs', 'needs-input': 'needs an input', 'needs-assertion': 'needs an assertion' };
const SETTLED = { mended: 'Its test is in place.', dismissed: 'Dismissed.', gone: 'The code has changed since.', open: '' };

export class Page {
  readonly actions: Action[] = [];
  readonly body: Markup;

  constructor({ view, running, refusal, isPicked }: State) {
    const top = running ? this.running(running) : refusal && this.refused(refusal);
    const isIdle = !view || view.state === 'empty';
    this.body = markup`${top}${isIdle ? !top && this.empty() : this.record(view, isPicked, top !== undefined)}${view && this.earlier(view.earlier)}`;
  }

  private button(title: string, action: Action, look = 'secondary'): Markup {
    return markup`<button class="${look}" data-action="${this.actions.push(action) - 1}">${title}</button>`;
  }

  private link(place: Place): Markup {
    return this.button(place.label, { go: place }, 'link');
  }

  private empty(): Markup {
    return markup`<h1>Would your tests notice a bug?</h1>
      <p>Corral plants faults in your code and runs your own tests against each. Open a source file to begin.</p>
      <p class="stack">${this.button('Audit this file', { command: 'corral.auditFile' }, 'primary')}
      ${this.button('Audit the workspace', { command: 'corral.auditWorkspace' })}${this.button('Open a record…', { command: 'corral.verify' })}</p>`;
  }

  private running({ title }: NonNullable<State['running']>): Markup {
    return markup`<section class="banner"><h1>Auditing ${title}</h1><p id="progress" role="status"></p>
      <p class="quiet">Marks appear in the editor as they are found.</p>${this.button('Cancel', { command: 'corral.cancel' })}</section>`;
  }

  private refused({ answer: { reason }, remedies }: NonNullable<State['refusal']>): Markup {
    return markup`<section class="banner bad" role="alert"><h1>Nothing was graded</h1>${reason.message.split('\n').map((line) => markup`<p>${prose(line)}</p>`)}
      ${reason.output && markup`<pre class="output" tabindex="0">${reason.output.slice(0, 4000)}</pre>`}
      <p class="row">${remedies.map((each, index) => this.button(each.title, each, index === 0 ? 'primary' : 'secondary'))}</p></section>`;
  }

  private record(view: Exclude<RecordView, { state: 'empty' }>, isPicked: boolean, isOlder: boolean): Markup {
    const back = isPicked && markup`<p>${this.button('← The latest verdict', { own: 'latest' }, 'link')}</p>`;
    if (view.state === 'verified')
      return markup`${back}${isOlder && markup`<p class="quiet">The verdict before this:</p>`}${this.verdict(view)}`;
    return markup`${back}<section class="banner bad" role="alert"><h1>${UNVERIFIED[view.code]}</h1><p>${view.message}</p>
      <p class="quiet">Nothing in it is shown, since nothing in it can be believed.</p>
      <p class="row">${view.code === 'unknown-key' && this.button("Choose the signer's key…", { own: 'key' }, 'primary')}
      ${this.button('Open another record…', { command: 'corral.verify' })}${this.button('Audit this file', { command: 'corral.auditFile' })}</p></section>`;
  }

  private verdict(view: ShownVerdict): Markup {
    const {
      status,
      killRate,
      bar,
      caught,
      missed,
      summary,
      reasons,
      stale,
      gaps,
      moreGaps,
      functions,
      moreFunctions,
      tests,
      advice,
      critic,
      notes,
    } = view;
    return markup`${stale && markup`<section class="banner warn"><h2>Stale</h2><p>Since this verdict, ${stale}.</p>${this.button('Audit again', { command: 'corral.auditAgain' })}</section>`}
      <header><h1 class="${status}">${STATUS_WORDS[status]}</h1><span class="rate">${percent(killRate)}</span></header>
      ${meter(view)}<p class="quiet">${caught} of ${caught + missed} faults caught. The bar is ${percent(bar)}.</p>
      <p class="summary">${prose(summary)}</p>${reasons.map((each) => markup`<p class="reason">${prose(each)}</p>`)}
      ${gaps.length > 0 && markup`<h2>Gaps, worst first</h2>${gaps.map((each) => this.gap(each))}`}${more(moreGaps)}
      ${tests.length > 0 && markup`<h2>Weak tests</h2>${this.tests(tests)}`}
      ${critic && markup`<h2>Advice from ${critic}</h2><p class="quiet">${view.critique}. Advice changes no grade.</p>${this.tests(advice)}`}
      <details id="functions"><summary><h2>Functions</h2></summary>${functions.map(tally)}${more(moreFunctions)}</details>
      <details id="evidence"><summary><h2>Evidence</h2></summary>${rows(view.evidence)}${notes.map((each) => markup`<p class="quiet">${prose(each)}</p>`)}</details>
      <details id="record"><summary><h2>Signed record</h2><span class="check">✓ Verified</span></summary>${rows(view.record)}${rows(view.subjects, 'hashes')}</details>
      <p class="row">${this.button('Export…', { own: 'export' })}${this.button('Open as text', { command: 'corral.openVerdictText' })}
      ${this.button('Open a record…', { command: 'corral.verify' })}</p>`;
  }

  private gap({ id, kind, message, place, faults, size }: ShownGap): Markup {
    const open = faults.filter(({ state }) => state === 'open');
    const proofs = [...new Set(open.flatMap(({ proof, canInsert }) => (proof && canInsert ? proof.id : [])))];
    const insert = { command: INSERT_COMMAND, args: [place.uri, proofs] };
    return markup`<article class="gap ${open.length > 0 ? 'open' : 'closed'}"><p>${this.link(place)} <span class="quiet">${KINDS[kind]}</span></p><p>${prose(message)}</p>
      ${proofs.length > 0 && markup`<p class="row">${this.button(proofs.length === 1 ? 'Insert test' : `Insert ${proofs.length} tests`, insert, 'primary')}</p>`}
      ${open.length === 0 && markup`<p class="quiet">${SETTLED[faults[0]?.state ?? 'open']}</p>`}
      <details id="gap ${id}"><summary>${size === 1 ? 'Its fault' : `Its ${size} faults`}</summary>${faults.map((each) => this.fault(each))}${more(size - faults.length)}</details></article>`;
  }

  private fault({ id, place, outcome, before, after, witness, remark, proof, state }: ShownFault): Markup {
    const lines = [...before.map((line) => markup`<del>${line}</del>`), ...after.map((line) => markup`<ins>${line}</ins>`)];
    const buttons = [
      this.button('Diff', { command: SHOW_MUTANT, args: [place.uri, id] }),
      this.button('Dismiss…', { command: DISMISS_PROMPT, args: [place.uri, id] }),
    ];
    return markup`<article class="fault ${state}"><p>${this.link(place)} <span class="quiet">${outcome}</span></p><pre class="diff">${lines}</pre>
      ${witness ? markup`<p>${prose(witness)}</p>` : remark && markup`<p class="quiet">${remark}</p>`}
      ${proof && markup`<details id="proof ${id}"><summary>Its test${proof.author !== 'search' && `, by ${proof.author}`}</summary><pre tabindex="0">${proof.source}</pre></details>`}
      ${state === 'open' ? markup`<p class="row">${buttons}</p>` : markup`<p class="quiet">${SETTLED[state]}</p>`}</article>`;
  }

  private tests(tests: ShownTest[]): Markup {
    return markup`${tests.map(({ name, finding, place }) => markup`<article class="test"><p><strong>${name}</strong></p><p>${prose(finding)}</p><p>${this.link(place)}</p></article>`)}`;
  }

  private earlier(earlier: Earlier[]): Markup | false {
    const when = (time: string | undefined): string =>
      time ? new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }) : '';
    const items = earlier.map(
      ({ sequence, title, time }) =>
        markup`<li>${this.button(title, { open: sequence }, 'link')} <span class="quiet">${when(time)}</span></li>`,
    );
    return (
      items.length > 1 && markup`<details id="earlier"><summary><h2>Earlier verdicts</h2></summary><ul>${items}</ul></details>`
    );
  }
}

function more(number: number): Markup | false {
  return number > 0 && markup`<p class="quiet">And ${number} more, in the text verdict.</p>`;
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
