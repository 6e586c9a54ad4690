/** Go, in modules and workspaces. */
import type { Language } from '../language.ts';
import { outline } from './outline.ts';
import { homeOf, plans } from './plans.ts';
import { FOR_ANOTHER_SYSTEM } from './platforms.ts';
import { proving } from './proving/index.ts';
import { cold, companions, switched } from './switches.ts';
import { testsIn } from './tests.ts';

export const go: Language = {
  name: 'Go',
  extensions: ['.go'],
  projectFiles: ['go.mod', 'go.work'],
  notSubjects: [
    [/_test\.go$/, 'a test'],
    [FOR_ANOTHER_SYSTEM, 'built only for another system'],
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
