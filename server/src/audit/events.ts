/** What an audit says while it runs. A later outcome for a mutant replaces an earlier one. */
import type { PlantedFile } from '../mutation/plant.ts';
import type { ListedMutant, ProofResult, Result } from '../verdict/verdict.ts';

export type AuditEvent =
  /** Also sent when the audit starts again, because a file changed under it. */
  | { type: 'planted'; root: string; files: PlantedFile[] }
  | { type: 'phase'; text: string }
  /** A model's fault has joined its file. */
  | { type: 'added'; mutant: ListedMutant }
  /** The search is over, though a model may still be at work. */
  | { type: 'proven'; results: Map<ListedMutant, ProofResult> }
  /** A provisional outcome has yet to be confirmed, or to meet more tests. */
  | { type: 'outcome'; mutant: ListedMutant; result: Result; isProvisional: boolean };

export type Emit = (event: AuditEvent) => void;
