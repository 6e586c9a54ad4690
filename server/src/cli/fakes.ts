/** `corral fakes`. */
import type { Command } from 'commander';
import type { FakesVerdict, JudgedFake } from '../commands/fakes.ts';
import { renderReason, renderStatus } from '../report/parts.ts';
import { count, printable } from '../report/wording.ts';
import { UsageError } from '../verdict/refusal.ts';
import { exitCodeOf } from './exit.ts';
import { type Invocation, type JailFlags, JSON_FLAG, settingsFrom, withJailFlags } from './options.ts';
import { colours as c, printJson } from './terminal.ts';

const DESCRIPTIONS: Record<JudgedFake['name'], string> = {
  'always-succeeds': 'A fake that always succeeds, silently',
  'always-fails': 'A fake that always fails, silently',
  'says-everything': 'A fake that prints every message and code at once',
};

function renderFake({ name, rejected, suitePassed, passed, passedTests }: JudgedFake, tests: number | null): string[] {
  const share = passed && tests ? `passed ${passed} of ${count(tests, 'test')}` : undefined;
  const result = rejected ? c.green('rejected') : c.yellow(suitePassed ? 'passed the whole suite' : (share ?? 'got through'));
  return [`${DESCRIPTIONS[name]}: ${result}`, ...passedTests.map((test) => `    ${printable(test)}`)];
}

function render({ status, reasons, subject, calls, tests, fakes }: FakesVerdict): string[] {
  const head = renderStatus(status, c);
  const others = reasons.filter(({ code }) => code !== 'fake-got-through').flatMap((reason) => renderReason(reason, c));
  if (status === 'inconclusive') return [`${head}: nothing was graded.`, ...others];
  const rejected = fakes.filter((fake) => fake.rejected).length;
  return [
    ...fakes.flatMap((fake) => renderFake(fake, tests)),
    '',
    `${head}: the suite ran ${printable(subject)} ${count(calls, 'time')}, and wholly rejected ${rejected} of ${count(fakes.length, 'fake')}.`,
    ...others,
  ];
}

export function addFakes(program: Command, { testCommand, signal }: Invocation): void {
  const command = program
    .command('fakes')
    .description('swap a script or binary for fakes, all of which its suite must reject')
    .usage('[options] <subject> -- test command')
    .argument('<subject>', 'the script or binary that the suite runs');
  withJailFlags(command)
    .option(...JSON_FLAG)
    .action(async (subject: string, flags: JailFlags & { json?: boolean }) => {
      if (testCommand === undefined) throw new UsageError('Give the test command: corral fakes SUBJECT -- COMMAND');
      // Only this command needs the readers of TAP and JUnit.
      const { auditWithFakes } = await import('../commands/fakes.ts');
      const verdict = await auditWithFakes({
        cwd: process.cwd(),
        subject,
        command: testCommand,
        settings: settingsFrom(flags),
        signal,
      });
      if (flags.json) printJson(verdict);
      else console.log(render(verdict).join('\n'));
      process.exitCode = exitCodeOf(verdict);
    });
}
