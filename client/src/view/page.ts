/** Chooses what the sidebar shows: the workspace or one record, under any audit that is running or was refused. */
import type { RecordView, WorkspaceView } from '../../../server/src/lsp/view-model.ts';
import type { Refused, Remedy } from '../remedies.ts';
import type { Buttons } from './buttons.ts';
import { markup, type Markup, prose } from './markup.ts';
import { record } from './record.ts';
import { shownFile } from './standing.ts';

export interface State {
  workspace: WorkspaceView | undefined;
  /** The record that the user picked, if any. */
  record: RecordView | undefined;
  running: { title: string; text: string } | undefined;
  /** `uri` is the file or folder whose audit was refused. */
  refusal: { uri: string; answer: Refused; remedies: Remedy[] } | undefined;
}

function empty(on: Buttons): Markup {
  return markup`<h1>Would your tests notice a bug?</h1>
    <p>Corral plants faults in your code and runs your own tests against each. Open a source file to begin.</p>
    <p class="stack">${on.button('Audit this file', { command: 'corral.auditFile' }, 'primary')}
    ${on.button('Audit the workspace', { command: 'corral.auditWorkspace' })}${on.button('Open a record…', { command: 'corral.verify' })}</p>`;
}

function running({ title, text }: NonNullable<State['running']>, on: Buttons): Markup {
  return markup`<section id="running" class="banner"><h1>Auditing ${title}</h1><p class="row">${on.button('Cancel', { command: 'corral.cancel' })}</p><p role="status">${text}</p></section>`;
}

function refused({ answer: { reason, cause = reason.message }, remedies }: NonNullable<State['refusal']>, on: Buttons): Markup {
  return markup`<section id="refusal" class="banner bad" role="alert"><h1>Nothing was graded</h1>${cause.split('\n').map((line) => markup`<p>${prose(line)}</p>`)}
    <p class="row">${remedies.map((each, index) => on.button(each.title, each, index === 0 ? 'primary' : 'secondary'))}${on.button('Close', { own: 'close' })}</p>
    ${reason.output && markup`<pre class="output" tabindex="0">${reason.output.slice(0, 4000)}</pre>`}</section>`;
}

export function page(state: State, on: Buttons): Markup {
  const top = state.running ? running(state.running, on) : state.refusal && refused(state.refusal, on);
  if (state.record) return markup`${top}${record(state.record, on)}`;
  const file = state.workspace?.shown;
  // Under a refusal, another file's results would look like those of the audit that was refused.
  const isShown = file !== undefined && (state.running !== undefined || !state.refusal || state.refusal.uri === file.uri);
  return markup`${top}${isShown ? shownFile(file, state.running !== undefined, on) : !top && empty(on)}`;
}
