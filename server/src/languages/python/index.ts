/** Python 3.9 and newer. */
import type { Language } from '../language.ts';
import { growing } from './growing/index.ts';
import { outline } from './outline.ts';
import { homeOf, plans, PROJECT_FILES } from './plans.ts';
import { proving } from './proving/index.ts';
import { shape } from './shape.ts';
import { cold, switched } from './switches.ts';
import { testsIn } from './tests.ts';

export const python: Language = {
  name: 'Python',
  extensions: ['.py'],
  projectFiles: PROJECT_FILES,
  installed: { folders: ['__pycache__', 'site-packages'], markers: ['pyvenv.cfg', 'conda-meta'] },
  notSubjects: [
    [/(^|\/)(test_[^/]*|[^/]*_test|tests?|conftest)\.py$|(^|\/)tests?\//, 'a test'],
    [/^(setup|noxfile|manage|fabfile|tasks)\.py$/, 'configuration'],
    [/(^|\/)migrations\/|_pb2(_grpc)?\.py$/, 'generated'],
  ],
  testConfiguration: /(^|\/)(\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|noxfile\.py)$/,
  sharedFixtures: /(^|\/)conftest\.py$/,
  unsteady: {
    clock: /\btime\.(time|monotonic|perf_counter)(_ns)?\(|\.(now|utcnow|today)\(|\b(sleep|wait_for|call_later|Timer|Thread)\(/,
    chance: /\b(random|secrets)\.\w+\(|\b(urandom|uuid4|randint|randrange|shuffle|Faker)\(/,
  },
  stepFloor: 5_000_000,
  lineComment: '#',
  shape,
  outline,
  testsIn,
  switched,
  cold,
  proving,
  growing,
  homeOf,
  plans,
};
