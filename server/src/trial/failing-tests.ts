/** The refusals that come from the tests themselves. */
import { USUAL_PORTS } from '../jail/service-plan.ts';
import { NO_SUCH_NAME } from '../jail/services.ts';
import type { Step } from '../languages/language.ts';
import { Refusal } from '../verdict/refusal.ts';
import { showTest, type TestId } from '../verdict/test-id.ts';
import { withCause } from './command-output.ts';

const MOST_SHOWN = 5;

/** The runners of each language read it too. */
export const NO_DATABASE = `${NO_SUCH_NAME}|^(?=[\\s\\S]*(ECONNREFUSED|onnection refused))[\\s\\S]*(:|port )(${Object.values(USUAL_PORTS).join('|')})\\b`;

/** No second try would find the database. Each is slow too, since clients wait and retry. */
export function lacksDatabase({ message = '' }: { message?: string | undefined }): boolean {
  return new RegExp(NO_DATABASE).test(message);
}

interface Failure {
  id: TestId;
  message?: string | undefined;
}

function describeFailures(failures: Failure[]): string {
  const [first, ...others] = failures;
  // One error in the source keeps every test file from loading, and their names say nothing of it.
  if (first && others.length >= MOST_SHOWN && failures.every(({ id }) => id.name === ''))
    return `${withCause(`${failures.length} test files fail on the unchanged code: ${first.id.file} cannot be loaded`, first.message)}.`;
  const shown = failures.slice(0, MOST_SHOWN).map(({ id }) => showTest(id));
  const more = failures.length > shown.length ? ` and ${failures.length - shown.length} more` : '';
  const subject = failures.length === 1 ? 'A test fails' : `${failures.length} tests fail`;
  return `${subject} on the unchanged code: ${shown.join(', ')}${more}.`;
}

export class FailingTests extends Refusal {
  constructor(
    readonly failures: Failure[],
    readonly group?: string,
  ) {
    const output = failures.slice(0, MOST_SHOWN).map(({ id, message = '' }) => `${showTest(id)}\n${message}`);
    super('failing-tests', describeFailures(failures), output.join('\n\n'));
  }
}

export function noTests(step: Step, output?: string): Refusal {
  return new Refusal(
    'no-tests',
    `\`${step.command}\` ran no test. Check that it finds the test files, or give another command: corral audit -- COMMAND`,
    output,
  );
}
