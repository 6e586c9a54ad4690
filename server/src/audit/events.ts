/** What an audit says while it runs. A later outcome for a mutant replaces an earlier one. */
import type { PlantedFile } from '../mutation/plant.ts';
import type { ListedMutant, Proof, ProofResult, Result } from '../verdict/verdict.ts';

export type AuditEvent =
  /** Also sent when the audit starts again, because a file changed under it. */
  | { type: 'planted'; root: string; files: PlantedFile[] }
  | { type: 'phase'; text: string }
  /** A model's fault has joined its file. */
  | { type: 'added'; mutant: ListedMutant }
  /** These have passed every check, though more may be found. */
  | { type: 'proven'; proofs: Proof[]; results: Map<ListedMutant, ProofResult> }
  /** A provisional outcome has yet to be confirmed, or to meet more tests. */
  | { type: 'outcome'; mutant: ListedMutant; result: Result; isProvisional: boolean };

export type Emit = (event: AuditEvent) => void;
