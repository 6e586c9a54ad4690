/** The user's own settings. A workspace's grants and seats are never read: it may not widen its jail or choose a model. */
import * as vscode from 'vscode';
import manifest from '../../package.json' with { type: 'json' };
import type { AuditOptions } from '../../server/src/lsp/messages.ts';

export type Settings = NonNullable<AuditOptions['settings']>;

const NAMES = Object.entries(manifest.contributes.configuration.properties)
  .filter(([, { scope }]) => scope === 'machine')
  .map(([name]) => name.replace('corral.', ''));

export function userSettings(): Settings {
  const configuration = vscode.workspace.getConfiguration('corral');
  const stored = NAMES.map((name): [string, unknown] => [name, configuration.inspect(name)?.globalValue]);
  // The settings page leaves these behind when a field is cleared.
  return Object.fromEntries(stored.filter(([, value]) => value !== undefined && value !== null && value !== ''));
}

export async function storeSetting<Name extends keyof Settings>(name: Name, value: Settings[Name]): Promise<void> {
  await vscode.workspace.getConfiguration('corral').update(name, value, vscode.ConfigurationTarget.Global);
}

export function auditsOnSave(): boolean {
  return vscode.workspace.getConfiguration('corral').get('auditOnSave', true);
}

export function auditsOnOpen(): boolean {
  return vscode.workspace.getConfiguration('corral').get('auditOnOpen', false);
}

export function checksOnSave(): boolean {
  return vscode.workspace.getConfiguration('corral').get('checkOnSave', true);
}
