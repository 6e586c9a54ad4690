/** What is known about one audited file, and its diagnostics. */
import { type Diagnostic, DiagnosticSeverity, type Range } from 'vscode-languageserver';
import type { Audit } from '../audit/audit.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { describeFakes } from '../report/evidence.ts';
import { count, describeFunction, describeMiss, describeWitness } from '../report/wording.ts';
import { groupBy } from '../verdict/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import type { JudgedFunction, Location, ProofResult, Result } from '../verdict/verdict.ts';

export function rangeOf({ start, end }: Location): Range {
  return { start: { line: start.line - 1, character: start.column - 1 }, end: { line: end.line - 1, character: end.column - 1 } };
}

export class Marks {
  readonly file: PlantedFile;
  readonly results = new Map<string, Result & ProofResult>();
  /** Set once the audit is over. */
  audit: Audit | undefined;

  constructor(file: PlantedFile) {
    this.file = file;
  }

  addProofs(proven: Map<{ id: string }, ProofResult>): void {
    for (const [{ id }, { witness, unproven }] of proven) {
      const result = this.results.get(id);
      if (result) this.results.set(id, { ...result, witness, unproven });
    }
  }

  missed(): Mutant[] {
    return this.file.mutants.filter(({ id }) => isMissed(this.results.get(id) ?? { outcome: 'unmeasured' }));
  }

  diagnostics(): Diagnostic[] {
    const missed = this.missed();
    return [...this.onFunctions(missed), ...this.onLines(missed), ...this.onUnrunLines(missed)];
  }

  /** The lines that never ran, less those that a missed mutant already marks. */
  private onUnrunLines(missed: Mutant[]): Diagnostic[] {
    const { source } = this.file;
    const marked = new Set(missed.map(({ location }) => location.start.line));
    const unrun = this.audit?.verdict.files.find(({ path }) => path === source.path)?.uncoveredLines ?? [];
    const lines = source.text.split('\n');
    return unrun
      .filter((line) => !marked.has(line))
      .map((line) => {
        const text = lines[line - 1] ?? '';
        const range = rangeOf({
          start: { line, column: text.search(/\S/) + 1 },
          end: { line, column: text.trimEnd().length + 1 },
        });
        return {
          range,
          severity: DiagnosticSeverity.Hint,
          source: 'Corral',
          code: 'never-ran',
          message: 'No test runs this line',
        };
      });
  }

  /** The verdict on a function, once the audit is over. */
  judged(name: string): JudgedFunction | undefined {
    return this.audit?.verdict.functions.find((each) => each.file === this.file.source.path && each.name === name);
  }

  private onFunctions(missed: Mutant[]): Diagnostic[] {
    const { source, outline, mutants } = this.file;
    const counted = mutants.filter(
      ({ id }) => !['invalid', 'ignored', 'unmeasured'].includes(this.results.get(id)?.outcome ?? ''),
    );
    return outline.functions.flatMap(({ name, nameSpan }) => {
      const [misses, all] = [missed, counted].map((list) => list.filter((mutant) => mutant.function === name).length);
      if (!misses || !all) return [];
      const range = rangeOf(source.locate(nameSpan));
      const judged = this.judged(name);
      const fakes = judged && describeFakes(judged);
      return [
        {
          range,
          severity: DiagnosticSeverity.Warning,
          source: 'Corral',
          code: 'under-tested',
          message: describeFunction(name, misses, all) + (fakes ? `. ${fakes}` : ''),
        },
      ];
    });
  }

  /** One a line: the narrowest change speaks for the rest. */
  private onLines(missed: Mutant[]): Diagnostic[] {
    return [...groupBy(missed, ({ location }) => location.start.line).values()].flatMap((onLine) => {
      const [first, ...others] = onLine.toSorted((a, b) => a.original.length - b.original.length);
      if (!first) return [];
      const { outcome = 'survived', witness } = this.results.get(first.id) ?? {};
      const { start } = rangeOf(first.location);
      const end = { line: start.line, character: start.character + (first.original.split(/\r?\n/)[0]?.length ?? 0) };
      const more = others.length > 0 ? ` (and ${count(others.length, 'more fault')} on this line)` : '';
      const message = describeMiss(first, outcome) + more + (witness ? `. ${describeWitness(witness)}` : '');
      return [{ range: { start, end }, severity: DiagnosticSeverity.Information, source: 'Corral', code: outcome, message }];
    });
  }
}
