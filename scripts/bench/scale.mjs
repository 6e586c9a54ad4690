// The same generated project at two sizes, one ten times the other.
import { Project } from '../../test/support/project.ts';
import { printRatio, Subject } from './subject.mjs';

const MODULES = 30;

const sourceOf = (n) => `exports.fee = function fee(weight, express) {
  if (weight <= 0) throw new RangeError('no weight');
  let total = weight * 2 + ${n};
  if (express && weight > 10) total += 5;
  return total > 1000 ? 1000 : total;
};
`;
const testOf = (n) => `const assert = require('node:assert');
const { fee } = require('../src/fee${n}.js');
it('charges by weight', () => assert.equal(fee(3, false), ${6 + n}));
it('charges more for a heavy express parcel', () => assert.equal(fee(20, true), ${45 + n}));
it('refuses no weight', () => assert.throws(() => fee(0), RangeError));
`;

function projectOf(modules) {
  const files = Array.from({ length: modules }, (_, n) => [
    [`src/fee${n}.js`, sourceOf(n)],
    [`test/fee${n}.js`, testOf(n)],
  ]);
  return new Project(undefined, { 'package.json': '{ "scripts": { "test": "mocha" } }', ...Object.fromEntries(files.flat()) });
}

export async function againstSmaller({ runs }) {
  const sizes = [];
  for (const modules of [MODULES, 10 * MODULES]) {
    const subject = new Subject(projectOf(modules).path, [], runs);
    sizes.push(await subject.median(() => subject.audit([])));
  }
  console.table(
    sizes.map(({ mutants, seconds, ownPeakMiB }) => ({
      mutants,
      seconds: Number(seconds.toFixed(1)),
      "Corral's own peak MiB": Math.round(ownPeakMiB),
    })),
  );
  const [small, large] = sizes;
  printRatio('Times the time', large.seconds, small.seconds);
  printRatio('Times the memory', large.ownPeakMiB, small.ownPeakMiB);
}
