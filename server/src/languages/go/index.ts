/** Go, in modules and workspaces. */
import type { Language } from '../language.ts';
import { outline } from './outline.ts';
import { homeOf, plans } from './plans.ts';
import { proving } from './proving/index.ts';
import { cold, companions, switched } from './switches.ts';
import { testsIn } from './tests.ts';

const SYSTEMS = [
  'aix',
  'android',
  'darwin',
  'dragonfly',
  'freebsd',
  'illumos',
  'ios',
  'js',
  'linux',
  'netbsd',
  'openbsd',
  'plan9',
  'solaris',
  'wasip1',
  'windows',
];
const OTHER_SYSTEMS = SYSTEMS.filter((name) => name !== process.platform).join('|');

export const go: Language = {
  name: 'Go',
  extensions: ['.go'],
  projectFiles: ['go.mod', 'go.work'],
  notSubjects: [
    [/_test\.go$/, 'a test'],
    [new RegExp(`[^/]_(${OTHER_SYSTEMS})(_(amd64|arm64|386|arm|wasm))?\\.go$`), 'built only for another system'],
    [/(^|\/)_/, 'ignored by the go command'],
  ],
  testConfiguration: /(^|\/)go\.(mod|work)$/,
  outline,
  testsIn,
  switched,
  companions,
  cold,
  proving,
  homeOf,
  plans,
};
