/** Go, in modules and workspaces. */
import type { Language } from '../language.ts';
import { growing } from './growing/index.ts';
import { outline } from './outline.ts';
import { homeOf, plans } from './plans.ts';
import { FOR_ANOTHER_SYSTEM } from './platforms.ts';
import { proving } from './proving/index.ts';
import { shape } from './shape.ts';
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
  sharesTestFolder: true,
  importsFolders: true,
  unbuilt: '//go:build ignore\n\npackage ignored\n',
  unsteady: {
    clock: /\btime\.(Now|Since|Until|Sleep|After|AfterFunc|NewTimer|NewTicker|Tick)\(|\bcontext\.With(Timeout|Deadline)\(/,
    chance: /\brand\.\w+\(|\bgofakeit\./,
  },
  readsFile: (name) =>
    new RegExp(`^(//go:embed .*(\\b${name}|\\*\\.go)|(?!\\s*//).*((["/]${name}|\\*\\.go)"|\\bparser\\.ParseDir\\())`, 'm'),
  stepFloor: 30_000_000,
  lineComment: '//',
  shape,
  outline,
  testsIn,
  switched,
  companions,
  cold,
  proving,
  growing,
  homeOf,
  plans,
};
