/** Tells the user of files that change during an audit. The jail shows them as they were at its start, so no outcome is lost. */
import { bearsOnTests } from '../project/contents.ts';
import type { Project } from '../project/project.ts';
import { count, listOf } from '../report/wording.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { Emit } from './events.ts';

const LOOK_MS = 2000;
const MOST_NAMED = 3;

function changedIn({ snapshot }: Project): string | undefined {
  const paths = [...snapshot().changed().keys(), ...snapshot().added()].filter(bearsOnTests);
  const more = paths.length > MOST_NAMED ? [count(paths.length - MOST_NAMED, 'more file')] : [];
  return paths.length > 0 ? listOf([...paths.slice(0, MOST_NAMED), ...more]) : undefined;
}

/** Does the work, and gives a note if any code or test changed meanwhile. */
export async function watching<Value>(project: Project, emit: Emit, work: () => Promise<Value>): Promise<[Value, Reason[]]> {
  let reported: string | undefined;
  const look = (): void => {
    const changed = changedIn(project);
    if (changed && changed !== reported)
      emit({ type: 'remark', text: `${changed} changed. The audit goes on with the files as they were at its start.` });
    reported = changed;
  };
  const timer = setInterval(look, LOOK_MS).unref();
  const value = await work().finally(() => clearInterval(timer));
  look();
  const message = `${reported} changed during the audit. This verdict is for the files as they were at its start.`;
  return [value, reported ? [{ code: 'files-changed', message }] : []];
}
