/** What the extension and the language server say to each other beyond the protocol. Types and names only. */
import type { Position, Range } from 'vscode-languageserver';
import type { Hints } from '../languages/editor-hints.ts';
import type { UserSettings } from '../project/user.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';

/** `workspace/executeCommand` with the URI of a file or folder, and optional `AuditOptions`. It answers with an `AuditAnswer`. */
export const AUDIT_COMMAND = 'corral.server.audit';
export const CANCEL_COMMAND = 'corral.server.cancel';
/** With the audited file's URI and a list of proof ids. It answers with an `EditAnswer`. */
export const INSERT_COMMAND = 'corral.server.insertProofs';
/** With the audited file's URI, a mutant's id and a reason. It answers with an `EditAnswer`. */
export const DISMISS_COMMAND = 'corral.server.dismiss';
/** These two take a folder's URI and optional `AuditOptions`, and answer with a `Report`. */
export const DOCTOR_COMMAND = 'corral.server.doctor';
export const PIN_COMMAND = 'corral.server.pin';

/** The extension's own commands, which take a file's URI and a mutant's id. */
export const DISMISS_PROMPT = 'corral.dismiss';
export const SHOW_MUTANT = 'corral.showMutant';

/** Requests of the extension. With a folder's URI and `ViewOptions`, for a `RecordView`. */
export const VIEW_REQUEST = 'corral/view';
/** With a file's URI and a mutant's id, for a `MutantTexts`. */
export const MUTANT_REQUEST = 'corral/mutant';
/** With `UserSettings`, for a list of `PoolModel`. */
export const MODELS_REQUEST = 'corral/models';
/** With `UserSettings` and a model's name. `PULL_PROGRESS` notifications carry a status and a share. */
export const PULL_REQUEST = 'corral/pull';
export const PULL_PROGRESS = 'corral/pullProgress';
export const UNTRUSTED = "Corral runs this project's tests, so it needs you to trust the workspace first.";
/** Sent when the user grants trust. */
export const TRUST_GRANTED = 'corral/trustGranted';
/** Sent by the server, with a `FileTally`, whenever a file's marks change. */
export const FILE_TALLY = 'corral/fileStanding';

export interface InitializationOptions {
  /** Whether the editor has the extension's own commands, and listens for `FILE_TALLY`. */
  canPrompt?: boolean;
  /** False forbids running any test. An editor without a notion of trust leaves it out. */
  trusted?: boolean;
}

export interface AuditOptions {
  settings?: UserSettings | undefined;
  hints?: Hints | undefined;
  /** Audit only the function at this position, or only what was edited since the last audit. */
  at?: Position | undefined;
  edited?: boolean | undefined;
  /** Audit what differs from the repository's main branch. */
  changed?: boolean | undefined;
  /** Run the tests at low priority. */
  gentle?: boolean | undefined;
  prove?: boolean | undefined;
  /** API keys, by the name of their variable. */
  keys?: Record<string, string | undefined> | undefined;
  /** The cloud models that the user has agreed to send code to. Left out, naming a model is agreement enough. */
  consented?: string[] | undefined;
}

export type AuditAnswer =
  | { state: 'done'; status: Verdict['status']; headline: string; text: string; sequence: number | undefined }
  /** `models` are those that need consent, or the one that could be pulled. */
  | { state: 'refused'; reason: Reason; text: string; models?: string[] | undefined }
  | { state: 'cancelled' | 'unchanged' };

export interface EditAnswer {
  /** The files that were edited, and what to show in the first. */
  uris: string[];
  reveal?: Range | undefined;
  refusal?: string;
}

export interface Report {
  ok: boolean;
  headline: string;
  text: string;
}

export interface FileTally {
  uri: string;
  caught: number;
  missed: number;
  /** How many functions were edited since their audit. */
  stale: number;
  /** Lines, counted from 0. */
  gutter: Record<'caught' | 'missed' | 'unrun', number[]>;
}

export interface MutantTexts {
  original: string;
  mutated: string;
  range: Range;
}

export interface PoolModel {
  name: string;
  family: string;
  bytes: number;
  isLocal: boolean;
}
