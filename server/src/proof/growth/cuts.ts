/** Finds the lines that a copy can do without, by trying it without each. */
import { removing, rewritten } from '../../languages/editing.ts';
import type { Option } from './drafting.ts';
import type { Experiment } from './experiment.ts';
import { findingsIn, type Judging } from './findings.ts';
import { type GrowingLanguage, hostFrom } from './host.ts';
import type { Traced } from './lab.ts';

const [MOST_FOR_ONE, MOST] = [12, 150];

export interface Cut {
  option: Option;
  step: number;
  experiment: Experiment;
}

/** For the copies that have not been cut yet. */
export async function cutsFor(options: Option[], language: GrowingLanguage): Promise<Cut[]> {
  const wanted = options.flatMap((option) => {
    const { experiment } = option.traced;
    if (experiment.kind !== 'copy' || option.needless) return [];
    const { steps } = experiment.test;
    const earlier = [...steps.entries()].slice(0, option.findings?.[0]?.step);
    const droppable = earlier.filter(([index, { node, acts, bound }]) => {
      const isRead = bound.some(({ text }) =>
        steps
          .slice(index + 1)
          .some((later) => !later.bound.some((name) => name.text === text) && new RegExp(`\\b${text}\\b`).test(later.node.text)),
      );
      return (
        (acts || !steps[index]?.assertion) &&
        (acts || bound.length === 0) &&
        !isRead &&
        experiment.origin.host.whole.text.includes(node.text.split('\n')[0] ?? '') &&
        steps.some((other) => other.node !== node && other.node.parent === node.parent)
      );
    });
    return droppable
      .slice(-MOST_FOR_ONE)
      .map(([step, { node }]) => ({ option, step, text: rewritten(experiment.test.whole, [removing(node)]) }));
  });
  const cuts = wanted.slice(0, MOST).map(async ({ option, step, text }): Promise<Cut[]> => {
    const { experiment } = option.traced;
    const test = await hostFrom(text, experiment.origin.file.source.path, language);
    return test ? [{ option, step, experiment: { ...experiment, test } }] : [];
  });
  return (await Promise.all(cuts)).flat();
}

/** A line is needless if the same assertions tell every mutant apart without it. */
export function noteCuts(cuts: Cut[], all: Traced[], judging: Judging): void {
  for (const { option, step, experiment } of cuts) {
    const traced = all.find((each) => each.experiment === experiment);
    const stillTells = [...option.claims.keys()].every((mutant) => {
      const run = traced?.mutated.get(mutant);
      const texts = traced && run ? findingsIn(traced, run, judging).map(({ written }) => written.text) : [];
      return option.findings?.some(({ written }) => texts.includes(written.text));
    });
    option.needless = [...(option.needless ?? []), ...(stillTells ? [step] : [])];
  }
}
