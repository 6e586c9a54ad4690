/** The user's own settings. A workspace's values are never read: a repository may not widen its jail. */
import * as vscode from 'vscode';
import type { AuditOptions } from '../../server/src/lsp/messages.ts';

type Settings = NonNullable<AuditOptions['settings']>;

const NAMES: (keyof Settings)[] = [
  'jail',
  'passEnv',
  'mounts',
  'allowNetwork',
  'jobs',
  'tone',
  'timestampAuthority',
  'timestampCertificate',
];

export function userSettings(): Settings {
  const configuration = vscode.workspace.getConfiguration('corral');
  return Object.fromEntries(NAMES.map((name) => [name, valueOf(configuration.inspect(name)?.globalValue)]));
}

/** The settings page leaves these behind when a field is cleared. */
function valueOf(stored: unknown): unknown {
  return stored === null || stored === '' ? undefined : stored;
}
