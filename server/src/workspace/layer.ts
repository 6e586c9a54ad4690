/** What one audit found in one file. A file's marks are a stack of these, since an audit may take a single function. */
import { EQUIVALENT } from '../languages/equivalence.ts';
import type { LineRange } from '../mutation/on-lines.ts';
import { listed, type PlantedFile } from '../mutation/plant.ts';
import type { ReadFile } from '../project/files.ts';
import { maskedAt } from '../syntax/mask.ts';
import type { Source } from '../syntax/source.ts';
import { ILL_TYPED } from '../trial/type-check.ts';
import { isMissed, asSoFar, isSuspect } from '../verdict/grading.ts';
import { fileIn } from '../verdict/test-id.ts';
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
  /** Only some of its lines were audited. */
  isPart?: boolean;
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
  /** The test files that judged it, each with the text that it then had if that is known. */
  tests: Map<string, Source | undefined>;
  /** The mutants that `corral.json` had dismissed. */
  dismissed: Set<string>;
  /** The audit was stopped, so it is partial and unsigned. */
  isCancelled?: boolean;
  /** Set once the audit is over. */
  verdict?: Verdict;
}

/** The audited text as it may be shown to others, with its credentials masked. */
export function shownSourceOf({ source, verdict }: Layer): Source {
  return maskedAt(source, verdict?.files.find(({ path }) => path === source.path)?.masked);
}

function isPartOf({ start, end }: Location, lines: LineRange[] | undefined): boolean {
  return lines?.every(([first, last]) => start.line < first || last < end.line) ?? false;
}

export function runningLayer({ source, outline, mutants, isPartial, lines }: PlantedFile): Layer {
  return {
    source,
    isWhole: !isPartial,
    functions: outline.functions.map((each) => ({
      name: each.name,
      nameLocation: source.locate(each.nameSpan),
      location: source.locate(each),
      isPart: isPartOf(source.locate(each), lines),
    })),
    mutants: new Map(mutants.map((mutant) => [mutant.id, mutant])),
    uncoveredLines: [],
    proofs: [],
    tests: new Map(),
    dismissed: new Set(),
  };
}

/** In a partial audit, a mutant that was not decided is still waiting, or else is a provisional miss. */
function findingSoFar(mutant: JudgedMutant): Finding {
  if (mutant.outcome !== 'unmeasured') return mutant;
  return mutant.provisional ? { ...asSoFar(mutant), isProvisional: true } : listed(mutant);
}

/** `read` gives a test file as it was audited. */
export function finishedLayer(source: Source, verdict: Verdict, testFiles: string[], read: ReadFile): Layer {
  const isHere = ({ file }: { file: string }): boolean => file === source.path;
  const { partial = false, uncoveredLines = [], lines } = verdict.files.find(({ path }) => path === source.path) ?? {};
  const mutants = verdict.mutants.filter(isHere);
  const named = new Set([
    ...mutants
      .flatMap(({ killedBy, coveredBy = [], context }) => [...killedBy, ...coveredBy, ...(context?.tests ?? [])])
      .map(fileIn),
    ...verdict.proofs.map(({ file }) => file),
    ...verdict.tests.filter(isSuspect).map(({ file }) => file),
  ]);
  const isAnonymous = mutants.some(
    ({ outcome, killedBy }) => outcome === 'killed' && !killedBy.some((id) => testFiles.includes(fileIn(id))),
  );
  const tests = testFiles.filter((path) => isAnonymous || named.has(path));
  const isDismissed = ({ outcome, reason = '' }: JudgedMutant): boolean =>
    outcome === 'ignored' && ![ILL_TYPED, EQUIVALENT].some((rule) => reason.startsWith(rule)) && !source.text.includes(reason);
  return {
    source,
    verdict,
    tests: new Map(tests.map((path) => [path, read(path)])),
    dismissed: new Set(mutants.filter(isDismissed).map(({ id }) => id)),
    isWhole: !partial,
    isCancelled: verdict.partial === true,
    uncoveredLines,
    proofs: verdict.proofs,
    functions: verdict.functions.filter(isHere).map((judged) => {
      const location = judged.location ?? judged.nameLocation;
      return { ...judged, location, judged, isPart: isPartOf(location, lines) };
    }),
    mutants: new Map(mutants.map((mutant) => [mutant.id, verdict.partial ? findingSoFar(mutant) : mutant])),
  };
}

/**
 * An audit that asks no model would lose what one has written. So a fault that is still missed, in a function whose text is the same, keeps
 * its proof and its opinion. The proof is checked again before it is written.
 */
export function inheritProofs(layer: Layer, older: Layer, isInPlace: (proof: Proof) => boolean): void {
  const textOf = ({ source, functions }: Layer, name: string | null): string | undefined => {
    const location = functions.find((each) => each.name === name)?.location;
    return location ? source.slice(source.spanOf(location)) : undefined;
  };
  for (const [id, mutant] of layer.mutants) {
    const { opinion, proof: proofId, witness } = older.mutants.get(id) ?? {};
    const isStillOpen = isMissed({ outcome: mutant.outcome ?? 'unmeasured' }) && !mutant.opinion;
    if (!opinion || !isStillOpen || textOf(layer, mutant.function) !== textOf(older, mutant.function)) continue;
    const proof = older.proofs.find((each) => each.id === proofId && !isInPlace(each));
    layer.mutants.set(id, { ...mutant, opinion, ...(proof && { proof: proof.id, witness, unproven: undefined }) });
    if (proof && !layer.proofs.includes(proof)) layer.proofs = [...layer.proofs, proof];
  }
}
