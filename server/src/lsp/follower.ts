/** Carries an audit's events to the marks and to the progress bar. */
import type { WorkDoneProgressReporter } from 'vscode-languageserver';
import type { AuditEvent } from '../audit/events.ts';
import { count } from '../report/wording.ts';
import { sum } from '../support/collections.ts';
import { runningLayer } from '../workspace/layer.ts';
import type { Standing } from '../workspace/standing.ts';
import type { Editor } from './editor.ts';

const REPORT_MS = 150;

export class Follower {
  readonly touched = new Map<string, Standing>();
  private readonly tried = new Set<string>();
  private total = 0;
  private reportedAt = 0;

  constructor(
    private readonly editor: Editor,
    private readonly progress: WorkDoneProgressReporter,
  ) {}

  follow(event: AuditEvent): void {
    if (event.type === 'phase' || event.type === 'remark') this.progress.report(event.text);
    else if (event.type === 'trying') this.total = event.total;
    else if (event.type === 'planted') {
      this.tried.clear();
      this.total = sum(event.files.map(({ mutants }) => mutants.length));
      for (const file of event.files) {
        const marks = this.editor.workspace.standingOf(event.root, file.source.path);
        marks.add(runningLayer(file));
        this.touched.set(marks.path, marks);
        this.editor.publishSoon(marks);
      }
    } else if (event.type === 'proven') {
      for (const {
        layers: [layer],
      } of this.touched.values())
        layer?.proofs.push(...event.proofs.filter(({ id }) => !layer.proofs.some((each) => each.id === id)));
      for (const [mutant, result] of event.results) this.update(mutant, result);
    } else if (event.type === 'added') {
      this.total++;
      this.update(event.mutant, event.mutant);
    } else {
      this.update(event.mutant, { ...event.result, isProvisional: event.isProvisional });
      if (!event.isProvisional) this.tried.add(event.mutant.id);
      if (performance.now() - this.reportedAt < REPORT_MS) return;
      this.reportedAt = performance.now();
      this.progress.report(
        Math.round((100 * this.tried.size) / this.total),
        `${this.tried.size} of ${count(this.total, 'fault')} decided`,
      );
    }
  }

  private update({ file, id }: { file: string; id: string }, change: Parameters<Standing['update']>[1]): void {
    const marks = this.touched.get(file);
    marks?.update(id, change);
    if (marks) this.editor.publishSoon(marks);
  }
}
