/** What the extension and the language server say to each other beyond the protocol. Types and names only. */
import type { Range } from 'vscode-languageserver';
import type { Hints } from '../languages/editor-hints.ts';
import type { UserSettings } from '../project/user.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';

/** `workspace/executeCommand` with a file's URI and optional `AuditOptions`. It answers with an `AuditAnswer`. */
export const AUDIT_COMMAND = 'corral.server.audit';

/** With the audited file's URI and a list of proof ids. It answers with an `EditAnswer`. */
export const INSERT_COMMAND = 'corral.server.insertProofs';
/** With the audited file's URI, a mutant's id and a reason. It answers with an `EditAnswer`. */
export const DISMISS_COMMAND = 'corral.server.dismiss';
/** The editor's own command, which asks for that reason. */
export const DISMISS_PROMPT = 'corral.dismiss';

export interface EditAnswer {
  /** The files that were edited, and what to show in the first. */
  uris: string[];
  reveal?: Range | undefined;
  refusal?: string;
}

export interface InitializationOptions {
  /** Whether the editor has `DISMISS_PROMPT`. */
  canPrompt?: boolean;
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
