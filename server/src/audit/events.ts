/** What an audit says while it runs. A later outcome for a mutant replaces an earlier one. */
import type { PlantedFile } from '../mutation/plant.ts';
import type { ListedMutant, Proof, ProofResult, Result } from '../verdict/verdict.ts';

export type AuditEvent =
  | { type: 'planted'; root: string; files: PlantedFile[] }
  /** So many faults of an earlier audit are to be tried again, or of a survey's sample. */
  | { type: 'trying'; total: number }
  | { type: 'phase'; text: string }
  /** Something that the user should know now, and not only from the verdict. */
  | { type: 'remark'; text: string }
  /** A model's fault has joined its file. */
  | { type: 'added'; mutant: ListedMutant }
  /** These have passed every check, though more may be found. */
  | { type: 'proven'; proofs: Proof[]; results: Map<ListedMutant, ProofResult> }
  /** A provisional outcome has yet to be confirmed, or to meet more tests. */
  | { type: 'outcome'; mutant: ListedMutant; result: Result; isProvisional: boolean };

export type Emit = (event: AuditEvent) => void;
