/** What the extension and the language server say to each other beyond the protocol. Types and names only. */
import type { Position, Range } from 'vscode-languageserver';
import type { Hints } from '../languages/editor-hints.ts';
import type { UserSettings } from '../project/user.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';
import type { Tally } from '../workspace/marks.ts';
import type { Place } from './view-model.ts';

/** `workspace/executeCommand` with the URI of a file or folder, and optional `AuditOptions`. It answers with an `AuditAnswer`. */
export const AUDIT_COMMAND = 'corral.server.audit';
export const CANCEL_COMMAND = 'corral.server.cancel';
/** With the audited file's URI, a list of proof ids, and optional `AuditOptions`. It answers with an `EditAnswer`. */
export const INSERT_COMMAND = 'corral.server.insertProofs';
/** With the audited file's URI, the id of a gap or a mutant, and a reason. It answers with an `EditAnswer`. */
export const DISMISS_COMMAND = 'corral.server.dismiss';
/** With the audited file's URI and a mutant's id. It takes a dismissal back, and answers with an `EditAnswer`. */
export const RESTORE_COMMAND = 'corral.server.restore';
/** With the URI of a file or folder, and a refusal's `service`. It writes that to `corral.json`, and answers with an `EditAnswer`. */
export const ADD_SERVICE_COMMAND = 'corral.server.addService';
/** With the URI of a source file or a folder. It starts a test file for it, and answers with an `EditAnswer`. */
export const FIRST_TEST_COMMAND = 'corral.server.startTest';
/** With a test file's URI and optional `AuditOptions`. It tries the open gaps against that file, and answers with a `CheckAnswer`. */
export const CHECK_COMMAND = 'corral.server.check';
/** With a file's URI, and a gap's id or null for all of its gaps that a model thinks harmless. */
export const DISMISS_HARMLESS_COMMAND = 'corral.server.dismissHarmless';
/** With a file's URI, a gap's id or null for all, and optional `AuditOptions`. It seeks proofs, and answers with a `WriteAnswer`. */
export const WRITE_COMMAND = 'corral.server.writeTest';
/** These three take a folder's URI and optional `AuditOptions`, and answer with a `Report`. */
export const SURVEY_COMMAND = 'corral.server.survey';
export const DOCTOR_COMMAND = 'corral.server.doctor';
export const PIN_COMMAND = 'corral.server.pin';

/** The extension's own commands, which take a file's URI and a mutant's id. */
export const DISMISS_PROMPT = 'corral.dismiss';
export const SHOW_MUTANT = 'corral.showMutant';
/** These take a file's URI, and a gap's id or a list of proof ids. */
export const OPEN_NEAREST_TEST = 'corral.openNearestTest';
export const WRITE_WITH_MODEL = 'corral.writeWithModel';
export const PREVIEW_PROOFS = 'corral.previewProofs';

/** Requests of the extension. With a folder's URI and `ViewOptions`, for a `RecordView`. */
export const VIEW_REQUEST = 'corral/view';
/** With `AuditOptions`, for the writers that this machine offers. */
export const OFFERS_REQUEST = 'corral/offers';
/** A notification, with what `WRITE_COMMAND` is doing. */
export const WRITE_PROGRESS = 'corral/writeProgress';
/** With `StandingOptions`, for a `WorkspaceView`. */
export const STANDING_REQUEST = 'corral/standing';
/** With the workspace's `folders`, for a list of `Badge`. */
export const BADGES_REQUEST = 'corral/badges';
/** With `AuditOptions`, for what is wrong with their settings, or null. */
export const SETTINGS_REQUEST = 'corral/checkSettings';
/** For the public key that verifies the user's records, in PEM. */
export const KEY_REQUEST = 'corral/publicKey';
/** With a file's URI and a gap's id, for a `Place`. */
export const NEAREST_TEST_REQUEST = 'corral/nearestTest';
/** With a file's URI and a list of proof ids, for a list of `Preview`. */
export const PREVIEW_REQUEST = 'corral/preview';
/** With a file's URI and a mutant's id, for a `MutantTexts`. */
export const MUTANT_REQUEST = 'corral/mutant';
/** With `UserSettings`, for a list of `PoolModel`. */
export const MODELS_REQUEST = 'corral/models';
/** With `UserSettings` and a model's name. `PULL_PROGRESS` notifications carry a status and a share. */
export const PULL_REQUEST = 'corral/pull';
export const PULL_PROGRESS = 'corral/pullProgress';
/** Requests of the server: for a list of `LentModel`, and with an `Asking` for the text of that model's reply. */
export const LENT_MODELS_REQUEST = 'corral/lentModels';
export const ASK_MODEL_REQUEST = 'corral/askModel';

export const UNTRUSTED = "Corral runs this project's tests, so it needs you to trust the workspace first.";
/** Sent when the user grants trust. */
export const TRUST_GRANTED = 'corral/trustGranted';
/** Sent by the server, with a `FileTally`, whenever a file's marks change. */
export const FILE_TALLY = 'corral/fileStanding';

export interface InitializationOptions {
  /** Whether the editor has the extension's own commands, and listens for `FILE_TALLY`. */
  canPrompt?: boolean;
  /** Whether saving a test file tries the open gaps. Default: true, unless the editor can prompt. */
  checkOnSave?: boolean;
  /** False forbids running any test. An editor without a notion of trust leaves it out. */
  trusted?: boolean;
}

export interface AuditOptions {
  settings?: UserSettings | undefined;
  hints?: Hints | undefined;
  /** Audit only the function at this position, or only what was edited since the last audit. */
  at?: Position | undefined;
  edited?: boolean | undefined;
  /** Audit these files, by their URIs. */
  files?: string[] | undefined;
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
  /** `models` are those that need consent, or the one that could be pulled. `cause` is the reason without its flags. */
  | { state: 'refused'; reason: Reason; text: string; models?: string[] | undefined; cause?: string; failing?: Place[] }
  | { state: 'cancelled' | 'unchanged' };

export type WriteAnswer = { state: 'written'; proofs: string[]; summary: string } | Exclude<AuditAnswer, { state: 'done' }>;

export interface Asking {
  name: string;
  system: string;
  user: string;
}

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

export interface FileTally extends Tally {
  uri: string;
  /** How many functions were edited since their audit. */
  edited: number;
  /** Why the audit of its last edit gave no verdict. */
  failure: string | undefined;
  /** Lines, counted from 0. */
  gutter: Record<'caught' | 'missed' | 'unrun', number[]>;
}

/** A file's rate in its last survey. */
export interface Badge {
  uri: string;
  killRate: number;
  tooltip: string;
}

export interface CheckAnswer {
  /** How many faults were tried. */
  tried: number;
  refusal?: string | undefined;
}

export interface Preview {
  uri: string;
  before: string;
  after: string;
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
