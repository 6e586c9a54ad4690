// The ladder as a table. Each row is a profile, then each move that must come next with what its run shows, then the standing.
import assert from 'node:assert/strict';
import { nextMove } from '../../server/src/trial/ladder.ts';

const passed = (more) => ({ kind: 'passed', acted: true, ...more });
const failed = (name, more) => ({
  kind: 'failed',
  name,
  acted: true,
  cause: 'assertion',
  ...more,
});
const control = (how = 'passes') => ({ kind: 'control', control: how });
const RETESTED = { isRetested: true };
const UNCLEAR = { kind: 'unclear' };
const HANG = { cause: 'timeout', stop: 'clock' };
const RUNAWAY = { cause: 'timeout', stop: 'steps' };
const times = (count, step) => Array.from({ length: count }, () => step);

/** `tests` are those that reach the mutant. The group also has three that do not, unless `others` says otherwise. */
function pairingOf({
  state = 'shared',
  scope = 'test',
  writes = false,
  tests = { a: {} },
  others = 3,
  likely,
  passed = [],
  ...group
}) {
  const profile = ([name, own]) => ({
    id: { file: 't', name },
    reached: new Set(),
    steps: 0,
    waitedMs: 0,
    ms: 1,
    rerunnable: true,
    passes: 50,
    ...own,
  });
  const reaching = Object.entries(tests).map(profile);
  const all = [...reaching, ...times(others).map((_, index) => profile([`other ${index}`]))];
  return {
    writes,
    passedTests: new Set(reaching.filter(({ id }) => passed.includes(id.name))),
    likelyKiller: reaching.find(({ id }) => id.name === likely),
    reach: { scope, tests: reaching },
    group: { state, tests: new Map(all.map((test) => [`t::${test.id.name}`, test])), ...group },
  };
}

function show(move) {
  if (move.kind === 'investigate') return `investigate ${move.test.id.name}`;
  if (move.kind === 'advance') return move.to.at === 'killed' ? `killed by ${move.to.test.name}: ${move.to.cause}` : move.to.at;
  const { purpose, rung, tests, patient } = move.run;
  const names = tests ? tests.map(({ id }) => id.name).join() || 'none' : 'all';
  return [purpose, rung, names, !patient && 'briefly'].filter(Boolean).join(' ');
}

function check(at, profile, steps, standing) {
  const [pairing, attempts, from] = [pairingOf(profile), [], { at, test: { file: 't', name: 'a' } }];
  for (const [expected, result] of steps) {
    const move = nextMove(pairing, from, attempts);
    assert.equal(show(move), expected);
    if (move.kind === 'investigate') move.test.investigated = true;
    else
      attempts.push({
        run: move.run,
        result: { ...result, id: { file: 't', name: result.name }, test: pairing.group.tests.get(`t::${result.name}`) },
      });
  }
  assert.equal(show(nextMove(pairing, from, attempts)), standing);
}

const SEARCH = {
  'a mutant that infects no test survives with no run': [{ tests: {} }, [], 'survived'],
  'unless it changes what loading computes': [{ tests: {}, scope: 'load' }, [], 'together'],
  'or its group has stepped down': [{ tests: {}, needsCold: 'why' }, [], 'cold'],
  'a pass on loaded code is no survivor yet': [{}, [['search warm a briefly', passed()]], 'batch'],
  'nor is a pass of some tests in a fork': [{ state: 'forked' }, [['search warm a briefly', passed()]], 'batch'],
  'tests that it passed in a first look do not run again': [{ passed: ['a'] }, [], 'batch'],
  'one that writes to shared state meets the whole group': [{ writes: true }, [['search warm a briefly', passed()]], 'together'],
  'one in a shared fixture meets it alone': [{ scope: 'group' }, [['search warm a briefly', passed()]], 'alone'],
  'one that did not act meets it alone': [{}, [['search warm a briefly', passed({ acted: false })]], 'alone'],
  'and so does one that an error outside any test came with': [{}, [['search warm a briefly', UNCLEAR]], 'alone'],
  'one that acts as the code loads skips the warm rung': [{ scope: 'load' }, [], 'together'],
  'and goes alone if it died in an earlier audit': [{ scope: 'load', likely: 'a' }, [], 'alone'],
  'the last killer goes first': [
    { tests: { a: {}, b: {} }, likely: 'b' },
    [['search warm b briefly', failed('b', RETESTED)]],
    'killed by b: assertion',
  ],
  'a test that cannot run twice stays off the warm rung': [
    { tests: { a: { rerunnable: false }, b: {} } },
    [['search warm b briefly', passed()]],
    'together',
  ],
  'tests that wait go last': [
    { tests: { slow: { waitedMs: 5000 }, a: {}, brisk: { waitedMs: 100 } } },
    ['a', 'brisk', 'slow'].map((name) => [`search warm ${name} briefly`, passed()]),
    'batch',
  ],
  'unless the clock jumps': [
    { jumps: true, tests: { slow: { waitedMs: 5000 }, a: {} } },
    [['search warm slow,a briefly', passed()]],
    'batch',
  ],
  'a long search that is most of the group is shared with other mutants': [
    { tests: { slow: { waitedMs: 5000, ms: 5000 }, a: {} } },
    [['search warm a briefly', passed()]],
    'together',
  ],
  'tests are left to the whole group, if that is to run and they are most of it': [
    { writes: true, tests: { slow: { waitedMs: 5000, ms: 5000 }, a: {} } },
    [['search warm a briefly', passed()]],
    'together',
  ],
  'a failure that the runner has retested is a kill': [
    {},
    [['search warm a briefly', failed('a', RETESTED)]],
    'killed by a: assertion',
  ],
  'one whose retest passed is investigated before it gets another chance': [
    {},
    [
      ['search warm a briefly', failed('a', { isInconsistent: true })],
      ['investigate a'],
      ['control warm a briefly', control()],
      ['repeat warm a briefly', failed('a')],
    ],
    'killed by a: assertion',
  ],
  'any other needs a control, and must then come again': [
    { tests: { a: {}, b: {} } },
    [
      ['search warm a,b briefly', failed('b')],
      ['control warm b briefly', control()],
      ['repeat warm b briefly', failed('b')],
    ],
    'killed by b: assertion',
  ],
  'twice, if the test has seldom passed; and in a fork one control serves all its kills': [
    { state: 'forked', tests: { a: { passes: 3, alone: 'passes' } } },
    [['search warm a briefly', failed('a')], ...times(2, ['repeat warm a briefly', failed('a')])],
    'killed by a: assertion',
  ],
  'a failure that does not come again is investigated': [
    {},
    [
      ['search warm a briefly', failed('a')],
      ['control warm a briefly', control()],
      ['repeat warm a briefly', passed()],
      ['investigate a'],
    ],
    'alone',
  ],
  'so is a control that fails': [
    {},
    [['search warm a briefly', failed('a')], ['control warm a briefly', control('fails')], ['investigate a']],
    'alone',
  ],
  'a control that takes another way through the code vouches for nothing': [
    {},
    [
      ['search warm a briefly', failed('a')],
      ['control warm a briefly', control('differs')],
    ],
    'alone',
  ],
  'a test that fails by itself is passed over': [
    { state: 'forked', tests: { a: { alone: 'fails', investigated: true }, b: {} } },
    [
      ['search warm a,b briefly', failed('a')],
      ['search warm b briefly', passed()],
    ],
    'alone',
  ],
  'an overrun is a kill only if it repeats while the test passes in time': [
    { state: 'new', tests: { a: { alone: 'passes', passes: 1 } } },
    [
      ['search warm a briefly', failed('a', HANG)],
      ['control warm a briefly', control()],
      ['repeat warm a briefly', failed('a', HANG)],
    ],
    'killed by a: timeout',
  ],
  'so a stalled machine kills nothing': [
    { state: 'new' },
    [
      ['search warm a briefly', failed('a', HANG)],
      ['control warm a briefly', control()],
      ['repeat warm a briefly', passed()],
      ['investigate a'],
    ],
    'alone',
  ],
  'a first look that runs out of steps lets another test kill': [
    { tests: { a: {}, b: {} } },
    [
      ['search warm a,b briefly', failed('a', RUNAWAY)],
      ['search warm b briefly', failed('b', RETESTED)],
    ],
    'killed by b: assertion',
  ],
  'a first look kills no loop that might end': [{}, [['search warm a briefly', failed('a', RUNAWAY)]], 'stopped'],
  'but it kills one that is seen to be stuck': [
    {},
    [
      ['search warm a briefly', failed('a', { ...RUNAWAY, isStuck: true })],
      ['control warm a briefly', control()],
    ],
    'killed by a: timeout',
  ],
  'one pass of a flaky test clears a mutant': [
    { tests: { a: { flaky: '' } } },
    [
      ['search clean a', failed('a')],
      ['search clean a', passed()],
    ],
    'survived',
  ],
  'but its failures kill nothing': [{ tests: { a: { flaky: '' } } }, times(6, ['search clean a', failed('a')]), 'unmeasured'],
  'a group that stepped down sends what it misses cold': [{ needsCold: 'why' }, [['search warm a briefly', passed()]], 'cold'],
};

const STOPPED = {
  'the whole step limit kills a loop': [
    {},
    [
      ['search warm a', failed('a', RUNAWAY)],
      ['control warm a', control()],
    ],
    'killed by a: timeout',
  ],
  'a long loop that ends is not killed, and joins no batch': [
    {},
    [
      ['search warm a', passed()],
      ['search clean all', passed()],
    ],
    'survived',
  ],
};

const ALONE = {
  'a reload can only send a mutant on to a batch': [{}, [['search reload all', passed()]], 'batch'],
  'a fork says that it survived': [{ state: 'forked' }, [['search clean all', passed()]], 'survived'],
  'the baseline is the control of a whole fork': [
    { state: 'forked', tests: { a: { alone: 'fails', investigated: true } } },
    [
      ['search clean all', failed('a')],
      ['repeat clean all', failed('a')],
    ],
    'killed by a: assertion',
  ],
  'in a suite of many files, only the near ones meet a mutant alone': [
    { state: 'forked', scope: 'load', nearFiles: ['t'], others: 1 },
    [['search reload a,other 0', passed()]],
    'batch',
  ],
  'unless it does not act there': [
    { state: 'forked', scope: 'load', nearFiles: ['t'], others: 1 },
    [
      ['search reload a,other 0', passed({ acted: false })],
      ['search clean all', passed()],
    ],
    'survived',
  ],
  'a group that waits long is not rehearsed': [
    { tests: { a: { waitedMs: 1000 } } },
    [['search clean all', passed()]],
    'survived',
  ],
  'a group that cannot be reloaded takes a new process': [{ reloads: false }, [['search clean all', passed()]], 'survived'],
  'so does a write that a teardown could see': [
    { writes: true, hasEndHooks: true },
    [['search clean all', passed()]],
    'survived',
  ],
  'a mutant that acts on no rung goes cold': [
    {},
    [
      ['search reload all', passed({ acted: false })],
      ['search clean all', passed({ acted: false })],
    ],
    'cold',
  ],
  'so does one that fails the end of the run': [{ state: 'forked' }, [['search clean all', UNCLEAR]], 'cold'],
  'a test that needs the ones before it is checked with them': [
    {},
    [
      ['search reload all', failed('a')],
      ['control reload a', control('fails')],
      ['investigate a'],
      ['control reload all', control()],
      ['repeat reload all', failed('a')],
    ],
    'killed by a: assertion',
  ],
  'a file that cannot load kills once it loads with no mutant': [
    { scope: 'load' },
    [
      ['search reload all', failed('', { cause: 'crash' })],
      ['control reload none', control()],
    ],
    'killed by : crash',
  ],
};

const SUSPECT = {
  'one that failed its batch is killed in a clean process': [
    {},
    [
      ['search clean all', failed('other 0')],
      ['control clean other 0', control()],
      ['repeat clean other 0', failed('other 0')],
    ],
    'killed by other 0: assertion',
  ],
  'or else left to the cold rung': [{}, [['search clean all', passed()]], 'cold'],
};

describe('the ladder', () => {
  for (const [at, rows] of Object.entries({ search: SEARCH, stopped: STOPPED, alone: ALONE, suspect: SUSPECT }))
    describe(at, () => {
      for (const [name, row] of Object.entries(rows)) it(name, () => check(at, ...row));
    });
});
