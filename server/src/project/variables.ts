/** Which variables of the user's shell the tests see without a grant: the plain switches that the project's own files name. */
import { INHERITED_VARIABLES } from '../jail/launch.ts';
import { unique, without } from '../support/collections.ts';
import type { Reason } from '../verdict/verdict.ts';
import { contentsOf, bearsOnTests } from './contents.ts';
import type { Project } from './project.ts';

/** A boolean, a small number or one short word, such as `true`, `4`, `test` or `py311`. */
const PLAIN_VALUE = /^(|-?\d{1,5}|[A-Za-z][A-Za-z_-]{0,15}\d{0,3})$/;
/** Wider than the names that make a literal a credential, since a variable that is wrongly withheld is at least reported. */
const PRIVATE_NAME = /key|token|secret|pass|pwd|credential|auth(?!or(?!i))|salt|cookie|session|(^|_)(pin|otp|pw|pat)(_|$)/i;
/** The jail or its shell gives these their own values. They differ from one terminal to the next, or are Corral's own. */
const SET_IN_JAIL = /^(HOME|PATH|TMPDIR|PWD|OLDPWD|SHLVL|_|CORRAL_\w+)$/;

export interface NamedVariables {
  passed: Record<string, string>;
  /** Named and set, but possibly private. */
  withheld: string[];
}

export function isPlainSwitch(name: string, value: string): boolean {
  return PLAIN_VALUE.test(value) && !PRIVATE_NAME.test(name);
}

/** Whether the tests get this variable only if the project names it or the user grants it. */
export function needsPassing(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !SET_IN_JAIL.test(name) && !INHERITED_VARIABLES.test(name);
}

export function variablesNamedBy(project: Pick<Project, 'snapshot' | 'unsaved'>): NamedVariables {
  const candidates = Object.keys(process.env).filter(needsPassing);
  const anyName = new RegExp(`\\b(${candidates.join('|') || '(?!)'})\\b`, 'g');
  const texts = [...contentsOf(project)].flatMap(([path, bytes]) => (bearsOnTests(path) ? bytes.toString('latin1') : []));
  const named = unique(texts.flatMap((text) => text.match(anyName) ?? [])).sort();
  const variables: NamedVariables = { passed: {}, withheld: [] };
  for (const name of named) {
    const value = process.env[name] ?? '';
    if (isPlainSwitch(name, value)) variables.passed[name] = value;
    else variables.withheld.push(name);
  }
  return variables;
}

/** `provided` are the variables that the tests have in another way, such as a grant. */
export function notesOnWithheld({ withheld }: NamedVariables, provided: string[]): Reason[] {
  const names = without(withheld, provided);
  if (names.length === 0) return [];
  const [them, flags] = [names.length === 1 ? 'it' : 'them', names.map((name) => `--pass-env ${name}`).join(' ')];
  const message = `The project names ${names.join(', ')}, which your shell sets. The jail withheld ${them} as possibly private, so the tests may behave differently in your shell. Grant ${them} with: ${flags}`;
  return [{ code: 'variable-withheld', message }];
}
