// The same generated project at two sizes, one ten times the other: in many files, and then in one, with proofs.
import { Project } from '../../test/support/project.ts';
import { printRatio, Subject } from './subject.mjs';

const FUNCTIONS = 30;
const ASSERT = "const assert = require('node:assert');\n";

const sourceOf = (n) => `exports.fee${n} = function fee${n}(weight, express) {
  if (weight <= 0) throw new RangeError('no weight');
  let total = weight * 2 + ${n};
  if (express && weight > 10) total += 5;
  return total > 1000 ? 1000 : total;
};
`;
const testOf = (n) => `it('charges by weight', () => assert.equal(fee${n}(3, false), ${6 + n}));
it('charges more for a heavy express parcel', () => assert.equal(fee${n}(20, true), ${45 + n}));
it('refuses no weight', () => assert.throws(() => fee${n}(0), RangeError));
`;

const PACKAGE = { 'package.json': '{ "scripts": { "test": "mocha" } }' };

function inManyFiles(count) {
  const files = Array.from({ length: count }, (_, n) => [
    [`src/fee${n}.js`, sourceOf(n)],
    [`test/fee${n}.js`, `${ASSERT}const { fee${n} } = require('../src/fee${n}.js');\n${testOf(n)}`],
  ]);
  return { ...PACKAGE, ...Object.fromEntries(files.flat()) };
}

function inOneFile(count) {
  const all = (textOf, separator) => Array.from({ length: count }, (_, n) => textOf(n)).join(separator);
  const imports = `${ASSERT}const { ${all((n) => `fee${n}`, ', ')} } = require('../src/fees.js');\n`;
  const tests = all((n) => `describe('fee${n}', () => {\n${testOf(n)}});\n`, '\n');
  return { ...PACKAGE, 'src/fees.js': all(sourceOf, '\n'), 'test/fees.js': imports + tests };
}

async function compare(filesOf, count, runs, proves) {
  const sizes = [];
  for (const functions of [count, 10 * count]) {
    const subject = Object.assign(new Subject(new Project(undefined, filesOf(functions)).path, [], runs), { proves });
    sizes.push(await subject.median(() => subject.audit([])));
  }
  console.table(
    sizes.map(({ mutants, verdict, seconds, ownPeakMiB }) => ({
      mutants,
      proven: verdict.provenMissed,
      seconds: Number(seconds.toFixed(1)),
      "Corral's own peak MiB": Math.round(ownPeakMiB),
    })),
  );
  const [small, large] = sizes;
  printRatio('Times the time', large.seconds, small.seconds);
  printRatio('Times the memory', large.ownPeakMiB, small.ownPeakMiB);
}

export async function againstSmaller({ runs }) {
  await compare(inManyFiles, FUNCTIONS, runs, false);
  await compare(inOneFile, FUNCTIONS, runs, true);
}
