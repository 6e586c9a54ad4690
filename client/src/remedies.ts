/** For each way that an audit can be refused, the buttons that lead to its fix. */
import * as vscode from 'vscode';
import { type AuditAnswer, FIRST_TEST_COMMAND } from '../../server/src/lsp/messages.ts';

export type Refused = Extract<AuditAnswer, { state: 'refused' }>;

export interface Remedy {
  title: string;
  command: string;
  args?: unknown[];
}

const AGAIN = { title: 'Try again', command: 'corral.auditAgain' };
const DOCTOR = { title: 'Run doctor', command: 'corral.doctor' };
const OUTPUT = { title: 'Show details', command: 'corral.showOutput' };
const TERMINAL = { title: 'Open a terminal', command: 'workbench.action.terminal.new' };
export const OPEN_SETTINGS = { title: 'Open settings', command: 'workbench.action.openSettings', args: ['@ext:corral.corral'] };
const TEST_COMMAND = { title: 'Set the test command', command: 'corral.openProjectSettings' };
const MODELS = { title: 'Choose models', command: 'corral.chooseModels' };
const ANOTHER_FILE = { title: 'Open another file', command: 'workbench.action.quickOpen' };
const WSL = 'ms-vscode-remote.remote-wsl';

const BY_CODE: [RegExp, Remedy[]][] = [
  [/^untrusted$/, [{ title: 'Manage trust', command: 'workbench.trust.manage' }]],
  [/^no-jail$/, [{ title: 'Run unjailed…', command: 'corral.runUnjailed' }, TERMINAL]],
  [/^(not-only-tests|other-copy)$/, [TEST_COMMAND, OUTPUT]],
  [/^(no-service|service-failed|missing-dependency|missing-program|no-toolchain)$/, [TERMINAL, AGAIN, OUTPUT]],
  [/^unusable-in-jail$/, [OPEN_SETTINGS, OUTPUT]],
  [/^setting$/, [OPEN_SETTINGS]],
  [/^(nothing-planted|reaches-nothing)$/, [ANOTHER_FILE]],
  [/^(seat|needs-consent)$/, [MODELS, { title: 'Set an API key', command: 'corral.setKey' }]],
  [/^server-stopped$/, [AGAIN]],
];

export function remediesFor(
  { reason: { code, message, needs, service }, models = [], failing = [] }: Refused,
  audited: vscode.Uri,
): Remedy[] {
  if (code === 'windows')
    return vscode.extensions.getExtension(WSL)
      ? [{ title: 'Reopen in WSL', command: 'remote-wsl.reopenInWSL' }]
      : [{ title: 'Get the WSL extension', command: 'extension.open', args: [WSL] }];
  if (code === 'missing-model') return [{ title: `Pull ${models[0]}`, command: 'corral.pullModel', args: models }, MODELS];
  if (code === 'usage')
    return message.includes('corral.json') ? [{ ...TEST_COMMAND, title: 'Open corral.json' }] : [ANOTHER_FILE, OPEN_SETTINGS];
  if (code === 'no-tests' || code === 'no-test-command')
    return [{ title: 'Start a first test', command: FIRST_TEST_COMMAND, args: [audited.toString()] }, TEST_COMMAND];
  if (code === 'failing-tests')
    return [
      ...(service ? [{ title: 'Add it to corral.json', command: 'corral.addService', args: [audited.toString(), service] }] : []),
      ...(needs ? [{ title: 'Grant it…', command: 'corral.grant', args: [needs] }] : []),
      ...failing.slice(0, 1).map((place) => ({ title: 'Open the failing test', command: 'corral.reveal', args: [place] })),
      AGAIN,
      OUTPUT,
    ];
  return BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? [OUTPUT, DOCTOR];
}

/** A notification turns `[text](command:…)` into a link, and a test's name could hold one. */
export function plain(message: string): string {
  return message.replaceAll('](', '] (');
}

export async function offer(show: typeof vscode.window.showErrorMessage, message: string, remedies: Remedy[]): Promise<void> {
  const choice = await show(plain(message), ...remedies);
  if (choice) await vscode.commands.executeCommand(choice.command, ...(choice.args ?? []));
}
