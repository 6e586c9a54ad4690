/** What the user should know about how a step's groups had to be run. */
import type { Step } from '../languages/language.ts';
import { unique } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { GroupProfile } from './profile.ts';

const WHY_SET_ASIDE = { starved: 'since no example gets through its filters', unrelated: 'but never loads the audited code' };

function notesOnGroup({ name, note, needsCold, tests, setAside, reach }: GroupProfile): Reason[] {
  const cold = needsCold && reach.size > 0 && `The faults that ${name} misses were tried again the slow way, since ${needsCold}.`;
  return [
    ...[note, cold].flatMap((message) => (message ? { code: 'stepped-down', message } : [])),
    ...[...tests].flatMap(([id, { flaky: output, within }]) =>
      output === undefined || within
        ? []
        : { code: 'flaky-test', message: `${id} is flaky, so its failures catch no fault.`, output },
    ),
    ...setAside.flatMap(({ id, why, message: output }) =>
      why === 'runner'
        ? []
        : { code: 'set-aside', message: `${showTest(id)} fails, ${WHY_SET_ASIDE[why]}. It was set aside.`, output },
    ),
  ];
}

export function notesOn(step: Step, groups: GroupProfile[]): Reason[] {
  const restarted = groups.filter(({ reloads }) => reloads === false).map(({ name }) => name);
  const message = `Under \`${step.command}\`, ${restarted.join(', ')} cannot be loaded twice in one process, so some runs took a new one. That costs only time.`;
  return [...groups.flatMap(notesOnGroup), ...(restarted.length > 0 ? [{ code: 'no-reload', message }] : [])];
}

export function notesOnLeftOut(steps: Step[]): Reason[] {
  return unique(steps.flatMap(({ leftOut = [] }) => leftOut)).map((clause) => ({
    code: 'left-out',
    message: `${clause}, so a fault that only it would notice counts as missed.`,
  }));
}
