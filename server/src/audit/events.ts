/** What an audit says while it runs. A later outcome for a mutant replaces an earlier one. */
import type { PlantedFile } from '../mutation/plant.ts';
import type { ListedMutant, Result } from '../verdict/verdict.ts';

export type AuditEvent =
  /** Also sent when the audit starts again, because a file changed under it. */
  | { type: 'planted'; root: string; files: PlantedFile[] }
  | { type: 'phase'; text: string }
  | { type: 'outcome'; mutant: ListedMutant; result: Result };

export type Emit = (event: AuditEvent) => void;
