/** JavaScript and TypeScript, with or without JSX, and in Vue and Svelte files. */
import type { Language } from '../language.ts';
import { COMPONENTS } from './components.ts';
import { withTestCommand } from './first-script.ts';
import { growing } from './growing/index.ts';
import { outline } from './outline.ts';
import { homeOf, isCompiled } from './packages.ts';
import { plans } from './plans.ts';
import { proving } from './proving/index.ts';
import { shape } from './shape.ts';
import { cold, switched } from './switches.ts';
import { testsIn } from './tests.ts';

const NOT_SUBJECTS: [RegExp, string][] = [
  [/\.d\.[cm]?ts$/, 'type declarations'],
  [
    /[._-](test|spec|test-d|tst|cy|e2e)\.\w+$|(^|\/)(tests?(-[\w-]+)?\.\w+$|(tests?|specs?|__tests__|__mocks__|__fixtures__|e2e|cypress)\/)/,
    'a test',
  ],
  [/(^|\/)((vitest|jest)[.-](setup|workspace)|setupTests)\.\w+$/, 'a test'],
  [/\.(config|conf)\.\w+$|(^|\/)(\.[^/]+|[gG]ulpfile\.\w+|Gruntfile\.\w+)$/, 'configuration'],
  [/\.(stories|bench)\.\w+$/, 'not product code'],
  [/\.min\.js$/, 'generated'],
];

export const javascript: Language = {
  name: 'JavaScript and TypeScript',
  extensions: ['.js', '.jsx', '.mjs', '.cjs', '.ts', '.tsx', '.mts', '.cts', ...COMPONENTS],
  projectFiles: ['package.json'],
  installed: { folders: ['node_modules', 'bower_components'] },
  notSubjects: NOT_SUBJECTS,
  isCompiled,
  testConfiguration:
    /(^|\/)(package\.json|bunfig\.toml|tsconfig[\w.-]*\.json|\.(mocharc|babelrc|swcrc|taprc)[\w.]*|(vitest|vite|jest|babel|ava)[.-][\w.-]+)$/,
  unsteady: {
    clock: /\bDate\.now\(|\bnew Date\(\)|\b(performance\.now|hrtime(\.bigint)?|uptime|moment|dayjs)\(\)/,
    chance: /\bMath\.random\b|\b(random(Int|Bytes|Fill|FillSync|UUID)?|getRandomValues|shuffle|sample(Size)?)\(|\bfaker\./,
  },
  // As with rewire, which reads a module's private names.
  readsFile: () => /\b__(get|GetDependency)__\(/,
  stepFloor: 60_000_000,
  lineComment: '//',
  shape,
  outline,
  testsIn,
  withTestCommand,
  switched,
  cold,
  proving,
  growing,
  homeOf,
  plans,
};
