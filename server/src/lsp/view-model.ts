/** What the server tells the sidebar about a record. Types only. Every string is plain text. */
import type { Range } from 'vscode-languageserver';
import type { UserSettings } from '../project/user.ts';
import type { BadRecord } from '../verdict/refusal.ts';
import type { Cause, Gap, Outcome, Verdict } from '../verdict/verdict.ts';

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
  proof: { id: string; source: string; file: string; author: string } | undefined;
  /** What has become of it in the editor since. */
  state: 'open' | 'mended' | 'dismissed' | 'gone';
  canInsert: boolean;
}

export interface ShownGap {
  id: string;
  kind: Gap['kind'];
  message: string;
  place: Place;
  /** The first is the one that the message speaks of. There may be more than are shown. */
  faults: ShownFault[];
  size: number;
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
