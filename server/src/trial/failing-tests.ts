/** The refusals that come from the tests themselves. */
import { USUAL_PORTS } from '../jail/service-plan.ts';
import { NO_SUCH_NAME } from '../jail/services.ts';
import type { Step } from '../languages/language.ts';
import { Refusal } from '../verdict/refusal.ts';
import { showTest, type TestId } from '../verdict/test-id.ts';

const MOST_SHOWN = 5;

/** The runners of each language read it too. */
export const NO_DATABASE = `${NO_SUCH_NAME}|^(?=[\\s\\S]*(ECONNREFUSED|onnection refused))[\\s\\S]*(:|port )(${Object.values(USUAL_PORTS).join('|')})\\b`;

/** No second try would find the database. Each is slow too, since clients wait and retry. */
export function lacksDatabase({ message = '' }: { message?: string | undefined }): boolean {
  return new RegExp(NO_DATABASE).test(message);
}

export class FailingTests extends Refusal {
  constructor(
    readonly failures: { id: TestId; message?: string | undefined }[],
    readonly group?: string,
  ) {
    const shown = failures.slice(0, MOST_SHOWN);
    const more = failures.length > shown.length ? ` and ${failures.length - shown.length} more` : '';
    const subject = failures.length === 1 ? 'A test fails' : `${failures.length} tests fail`;
    const output = shown.map(({ id, message = '' }) => `${showTest(id)}\n${message}`).join('\n\n');
    super('failing-tests', `${subject} on the unchanged code: ${shown.map(({ id }) => showTest(id)).join(', ')}${more}.`, output);
  }
}

export function noTests(step: Step, output?: string): Refusal {
  return new Refusal(
    'no-tests',
    `\`${step.command}\` ran no test. Check that it finds the test files, or give another command: corral audit -- COMMAND`,
    output,
  );
}
