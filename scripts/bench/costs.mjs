// Adds up what an audit logs with NODE_DEBUG=corral: the requests and the time that went to each purpose.
import { groupBy, sum } from '../../server/src/support/collections.ts';

const LINE = /^CORRAL \d+: (\S+) at \d+: (\d+) ms (.*)/gm;
const FAILED_WITH_ONE_MUTANT = /^(try|trace) .*\[\d+\] \d+ tests: (?!ok)/;
const CONTROL = /^(try|trace) .*\[\] /;
const DECIDING = ['search', 'stopped', 'alone', 'suspect', 'vouching'];

export function printCosts({ stderr, verdict }) {
  const requests = [...stderr.matchAll(LINE)].map(([, purpose, ms, what]) => ({ purpose, ms: Number(ms), what }));
  const rows = [...groupBy(requests, ({ purpose }) => purpose)].map(([purpose, own]) => [
    purpose,
    { requests: own.length, ms: sum(own.map(({ ms }) => ms)) },
  ]);
  console.table(Object.fromEntries(rows.sort(([, a], [, b]) => b.ms - a.ms)));

  const forKills = requests.filter(
    ({ purpose, what }) => DECIDING.includes(purpose) && (FAILED_WITH_ONE_MUTANT.test(what) || CONTROL.test(what)),
  );
  const kills = verdict.mutants.filter(({ outcome }) => outcome === 'killed').length;
  console.log(`Failing runs and controls for each kill: ${(forKills.length / kills).toFixed(2)}`);
}
