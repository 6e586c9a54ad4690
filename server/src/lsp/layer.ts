/** What one audit found in one file. A file's marks are a stack of these, since an audit may take a single function. */
import type { PlantedFile } from '../mutation/plant.ts';
import type { Source } from '../syntax/source.ts';
import type {
  JudgedFunction,
  JudgedMutant,
  ListedMutant,
  Location,
  Proof,
  ProofResult,
  Result,
  Verdict,
} from '../verdict/verdict.ts';

/** With no outcome, a mutant is still being tried. */
export type Finding = ListedMutant &
  Partial<Result> &
  ProofResult &
  Pick<JudgedMutant, 'coveredBy' | 'context'> & { isProvisional?: boolean };

export interface LayerFunction {
  name: string;
  nameLocation: Location;
  location: Location;
  judged?: JudgedFunction;
}

export interface Layer {
  /** The text that was audited. */
  source: Source;
  /** False if only its functions were audited. */
  isWhole: boolean;
  functions: LayerFunction[];
  mutants: Map<string, Finding>;
  uncoveredLines: number[];
  /** While the audit runs, those that have passed every check so far. */
  proofs: Proof[];
  /** Set once the audit is over. */
  verdict?: Verdict;
}

export function runningLayer({ source, outline, mutants, isPartial }: PlantedFile): Layer {
  return {
    source,
    isWhole: !isPartial,
    functions: outline.functions.map((each) => ({
      name: each.name,
      nameLocation: source.locate(each.nameSpan),
      location: source.locate(each),
    })),
    mutants: new Map(mutants.map((mutant) => [mutant.id, mutant])),
    uncoveredLines: [],
    proofs: [],
  };
}

export function finishedLayer(source: Source, verdict: Verdict): Layer {
  const isHere = ({ file }: { file: string }): boolean => file === source.path;
  const { partial = false, uncoveredLines = [] } = verdict.files.find(({ path }) => path === source.path) ?? {};
  return {
    source,
    verdict,
    isWhole: !partial,
    uncoveredLines,
    proofs: verdict.proofs,
    functions: verdict.functions
      .filter(isHere)
      .map((judged) => ({ ...judged, location: judged.location ?? judged.nameLocation, judged })),
    mutants: new Map(verdict.mutants.filter(isHere).map((mutant) => [mutant.id, mutant])),
  };
}
