/** What the server tells the sidebar about the workspace, and about a record. Types only. Every string is plain text. */
import type { Range } from 'vscode-languageserver';
import type { UserSettings } from '../project/user.ts';
import type { BadRecord } from '../verdict/refusal.ts';
import type { Cause, Gap, Outcome, Verdict } from '../verdict/verdict.ts';
import type { Tally } from '../workspace/marks.ts';

export interface ViewOptions {
  /** A record's file or its number in the ledger. Default: the project's last. */
  record?: string | undefined;
  /** The file of the public key to trust, in place of the user's own. */
  key?: string | undefined;
  settings?: UserSettings;
}

export interface Place {
  uri: string;
  label: string;
  range: Range | undefined;
}

export interface ShownFault {
  id: string;
  place: Place;
  outcome: Outcome;
  before: string[];
  after: string[];
  witness: string | undefined;
  remark: string | undefined;
}

export interface ShownGap {
  id: string;
  kind: Gap['kind'];
  message: string;
  place: Place;
  /** The first is the one that the message speaks of. There may be more than are shown. */
  faults: ShownFault[];
  size: number;
  isProvisional?: boolean;
  /** Code that it rests on has been edited since. */
  isOutdated?: boolean;
  hasNearestTest?: boolean;
  /** A model's, as a whole sentence that says so. */
  opinion?: string | undefined;
  isHarmless?: boolean;
  /** Such as "catches 4 of its 6 faults". */
  partProof?: string | undefined;
  proofs: { id: string; title: string; added: string; author: string }[];
}

export interface StandingOptions {
  folders: string[];
  /** The files to show, by preference. Default: the one that was audited last. */
  wanted: string[];
}

export interface FileRow extends Tally {
  uri: string;
  label: string;
  gaps: number;
  /** How many of its functions were edited since their audit. */
  edited: number;
  bar: number;
}

/** Something that was missed, and what has been done about it since. */
export interface Settled {
  place: Place;
  change: string;
  how: string;
  /** The mutants' ids, if their dismissal can be taken back. */
  dismissed?: string[];
}

export interface ShownFile extends FileRow {
  isCancelled: boolean;
  /** Only some of its functions have been audited. */
  isPartial: boolean;
  editedFunctions: { name: string; place: Place }[];
  /** The files whose edits have made results stale. */
  changedTests: string[];
  changedCode: string[];
  /** What its audits were graded, and why. */
  grade: { status: Verdict['status']; scope: string; reasons: string[] } | undefined;
  /** Worst first. There may be more. */
  shownGaps: ShownGap[];
  proofs: string[];
  settled: Settled[];
  weakTests: ShownTest[];
  /** The signed records that it is worked out from. */
  records: Earlier[];
}

export interface WorkspaceView {
  files: FileRow[];
  shown: ShownFile | undefined;
}

export interface ShownFunction {
  name: string;
  file: string;
  caught: number;
  missed: number;
  pseudoTested: boolean;
}

export interface ShownTest {
  name: string;
  finding: string;
  place: Place;
}

export interface ShownVerdict {
  /** What was audited, in words, and as URIs. */
  scope: string;
  files: string[];
  status: Verdict['status'];
  killRate: number;
  bar: number;
  kills: Record<Cause, number>;
  caught: number;
  missed: number;
  summary: string;
  reasons: string[];
  notes: string[];
  evidence: [label: string, text: string][];
  /** Which of its files have changed since, if any have. */
  stale: string | undefined;
  /** Worst first. */
  gaps: ShownGap[];
  moreGaps: number;
  functions: ShownFunction[];
  moreFunctions: number;
  tests: ShownTest[];
  critic: string | undefined;
  critique: string;
  advice: ShownTest[];
  record: [label: string, text: string][];
  subjects: [path: string, sha256: string][];
  /** The record itself, and the verdict as text. */
  envelope: string;
  text: string;
}

export interface Earlier {
  sequence: number;
  title: string;
  time: string | undefined;
}

export type RecordView = { earlier: Earlier[] } & (
  { state: 'empty' } | { state: 'unverified'; code: BadRecord['code']; message: string } | ({ state: 'verified' } & ShownVerdict)
);
