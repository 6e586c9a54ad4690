// What every runner must do, through the real worker in the real jail. A new framework gets a subject, and passes these.
import assert from 'node:assert/strict';
import { fileSetsOf } from '../../server/src/audit/file-sets.ts';
import { openJail } from '../../server/src/audit/jail.ts';
import { plant } from '../../server/src/mutation/plant.ts';
import { Switchboard } from '../../server/src/mutation/switchboard.ts';
import { openProject } from '../../server/src/project/project.ts';
import { openPool } from '../../server/src/runner/open-pool.ts';
import { failuresIn, SABOTAGE } from '../../server/src/runner/protocol.ts';
import { unhurried } from '../../server/src/runner/worker.ts';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { needsJail } from '../support/needs.ts';
import { changeOf, Project } from '../support/project.ts';
import { needsPytest, venv } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';
import { SUBJECTS } from './subjects.ts';

const NEEDS = { python: needsPytest, ruby: needsRuby, go: needsGo, c: needsC };
const NAMES = ['doubles', 'adds', 'counts', 'saves'];

const nameOf = ({ id }) => NAMES.find((name) => id.name.endsWith(name)) ?? id.name;
const statusesIn = ({ tests }) => tests.map((test) => `${nameOf(test)} ${test.status}`);

for (const [framework, { state, needs, files, command }] of Object.entries(SUBJECTS)) {
  describe(`the runner for ${framework}`, () => {
    needsJail();
    NEEDS[needs]?.();
    let jail, pool, board, file, baseline;

    const numberOf = (change) => board.numberOf(file.mutants.find((mutant) => changeOf(mutant) === change));
    const idOf = (name) => baseline.tests.find((test) => nameOf(test) === name).id;
    const onWorker = (task) => pool.run('', 'first', task);
    const run = (order) =>
      onWorker((worker) => worker.run(unhurried(pool.ready.groups[0].name, { rung: 'warm', trace: false, ...order })));

    before(async () => {
      const { path } = new Project(undefined, files);
      const project = openProject(path, [Object.keys(files).find((each) => /(^|\/)lib\.\w+$/.test(each))]);
      [file] = (await plant(project.subjects)).files;
      const [set] = fileSetsOf(project, [file], { command, hints: { python: venv } });
      const [{ steps, toolchain }] = await set.plans();
      assert.equal(steps[0].runner.framework, framework);
      [jail, board] = [await openJail(project, {}), new Switchboard([file])];
      pool = await openPool({ jail, board, toolchain }, steps[0], 1);
      baseline = await run({ rung: 'clean', trace: true });
    });
    after(async () => {
      await pool?.close();
      await jail?.close();
    });

    it('declares its abilities, and one group', () => {
      assert.deepEqual([pool.ready.abilities.state, pool.ready.groups.length, pool.ready.startup], [state, 1, []]);
    });

    it('traces what loading and each test reach', () => {
      assert.deepEqual(
        statusesIn(baseline),
        NAMES.map((name) => `${name} passed`),
      );
      const reaching = (change) => baseline.tests.filter(({ reached }) => reached.includes(numberOf(change))).map(nameOf);
      assert.deepEqual(['* → /', '+ → -', '-= → +='].map(reaching), [['doubles'], ['adds'], ['counts']]);
      const everywhere = [...(baseline.atLoad ?? []), ...baseline.outside, ...baseline.tests.flatMap(({ reached }) => reached)];
      assert.ok(everywhere.includes(board.loadProbeOf(file)));
      assert.equal(baseline.stray, undefined);
    });

    it('runs the chosen tests in their own order, and skips others', async () => {
      assert.deepEqual(statusesIn(await run({ tests: [idOf('counts'), idOf('doubles')] })), ['doubles passed', 'counts passed']);
      assert.deepEqual(statusesIn(await run({ skip: [idOf('adds'), idOf('saves')] })), ['doubles passed', 'counts passed']);
    });

    for (const rung of ['warm', 'reload', 'clean'])
      it(`switches a set of mutants on and off again, on the ${rung} rung`, async () => {
        const mutants = ['* → /', '+ → -'].map(numberOf);
        const report = await run({ rung, mutants, actsAfterLoad: rung === 'warm' });
        assert.deepEqual(
          failuresIn(report).map((test) => `${nameOf(test)} ${test.cause}`),
          ['doubles assertion', 'adds assertion'],
        );
        assert.deepEqual([...new Set(report.acted)].sort(), mutants.toSorted());
        assert.deepEqual(failuresIn(await run({})), []);
      });

    it('stops at the first failure, and names only the mutants that acted', async () => {
      const report = await run({ mutants: ['* → /', '+ → -'].map(numberOf), bail: true });
      assert.deepEqual([statusesIn(report), report.acted], [['doubles failed'], [numberOf('* → /')]]);
    });

    it('runs a failing test again in the same request, with the mutant off and on', async () => {
      const tests = ['doubles', 'adds'].map((name) => ({ ...idOf(name), retests: ['off', 'on', 'on'] }));
      const { retests } = await run({ mutants: [numberOf('+ → -')], tests, bail: true });
      assert.deepEqual(statusesIn({ tests: retests }), ['adds passed', 'adds failed', 'adds failed']);
      assert.ok(retests[0].reached.includes(numberOf('+ → -')));
    });

    it('stops a loop at the step limit', async () => {
      const [failure] = failuresIn(await run({ mutants: [numberOf('-= → +=')], stepLimit: 100_000, bail: true }));
      assert.deepEqual([nameOf(failure), failure.cause, failure.runaway], ['counts', 'timeout', true]);
    });

    it('names the test that overruns a deadline, and then serves again', async () => {
      const order = { mutants: [numberOf('-= → +=')], tests: [idOf('counts')], deadlineMs: { load: 60_000, tests: 2500 } };
      const [failure] = failuresIn(await run(order));
      assert.deepEqual([nameOf(failure), failure.cause, failure.runaway ?? false], ['counts', 'timeout', false]);
      assert.deepEqual(statusesIn(await run({ tests: [idOf('adds')] })), ['adds passed']);
    });

    it('meets no file that an earlier run left', async () => {
      for (const rung of ['warm', 'warm', 'reload', 'clean'])
        assert.deepEqual(statusesIn(await run({ rung, tests: [idOf('saves')] })), ['saves passed']);
    });

    it('sees a planted failure', async () => {
      assert.notDeepEqual(failuresIn(await run({ rung: 'reload', mutants: [SABOTAGE], actsAfterLoad: false, bail: true })), []);
    });
  });
}
