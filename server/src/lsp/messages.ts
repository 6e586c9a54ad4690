/** What the extension and the language server say to each other beyond the protocol. Types and names only. */
import type { Hints } from '../languages/editor-hints.ts';
import type { UserSettings } from '../project/user.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';

/** `workspace/executeCommand` with a file's URI and optional `AuditOptions`. It answers with an `AuditAnswer`. */
export const AUDIT_COMMAND = 'corral.server.audit';

export interface InitializationOptions {
  /** False forbids running any test. An editor without a notion of trust leaves it out. */
  trusted?: boolean;
}

/** Sent when the user grants trust. */
export const TRUST_GRANTED = 'corral/trustGranted';

export interface AuditOptions {
  settings?: UserSettings;
  hints?: Hints;
}

export type AuditAnswer =
  | { state: 'done'; status: Verdict['status']; headline: string; text: string }
  | { state: 'refused'; reason: Reason; text: string }
  | { state: 'cancelled' };
