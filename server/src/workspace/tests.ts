/** Finds places in test files: a test by its id, the line where a gap's assertion belongs, and the start of a first test. */
import { join, posix } from 'node:path';
import { textOrNothing } from '../jail/paths.ts';
import { mentions } from '../languages/editing.ts';
import type { Language } from '../languages/language.ts';
import type { Parameter, TestCase } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import type { ReadFile } from '../project/files.ts';
import type { Edit } from '../project/writing.ts';
import { canGrow, hostIn } from '../proof/growth/host.ts';
import { essenceOf } from '../proof/placing.ts';
import { Source } from '../syntax/source.ts';
import { declarationIn } from '../trial/declarations.ts';
import { fileIn, nameIn } from '../verdict/test-id.ts';
import type { Value } from '../verdict/values.ts';
import type { Location } from '../verdict/verdict.ts';
import { Drift } from './drift.ts';
import type { Layer } from './layer.ts';

/** The line that now holds a test's name, from where the audit found that. */
export function lineOfTest({ verdict, tests }: Layer, id: string, read: ReadFile): number | undefined {
  const location = verdict?.tests.find((test) => test.id === id)?.location;
  const before = tests.get(fileIn(id));
  const now = read(fileIn(id));
  const range = location && before && now && new Drift(before.text, now.text).follow(location);
  return range ? range.start.line + 1 : undefined;
}

/** The test's name, or with `after` the end of that statement, or else of its last assertion. */
export async function placeInTest(
  id: string,
  read: ReadFile,
  { after, line }: { after?: string; line?: number | undefined } = {},
): Promise<{ path: string; location: Location | undefined } | undefined> {
  const path = fileIn(id);
  const language = languageOf(path);
  const source = language && read(path);
  if (!language || !source) return undefined;
  const declared = await declarationIn(source, nameIn(id), language, line);
  const host =
    declared && !declared.isTitleOnly && after !== undefined && canGrow(language)
      ? hostIn(await language.proving.parse(source), language, declared)
      : undefined;
  const steps = host?.steps ?? [];
  const step =
    steps.find(({ node }) => essenceOf(node.text) === essenceOf(after ?? '')) ??
    steps.findLast(({ assertion }) => assertion) ??
    steps.at(-1);
  return { path, location: declared && source.locate(step ? { start: step.node.end, end: step.node.end } : declared.nameSpan) };
}

function sampleOf({ shape }: Pick<Parameter, 'shape'>): Value {
  if (shape.kind === 'number') return { t: 'int', v: '0' };
  return shape.kind === 'boolean' ? { t: 'boolean', v: false } : { t: 'string', v: '' };
}

function frameworkFor(source: Source, root: string, language: Language): string {
  const { frameworks = [] } = language.proving ?? {};
  const manifests = language.projectFiles
    .map((name) => textOrNothing(join(root, language.homeOf(source.path, root), name)))
    .join('\n');
  return frameworks.find((name) => mentions(manifests, name) > 0) ?? frameworks.at(-1) ?? '';
}

/** The edit that gives the source's project a command to run its first test with, if it needs one. */
export function testCommandFor(source: Source, root: string, read: ReadFile): Edit | undefined {
  const language = languageOf(source.path);
  if (!language?.withTestCommand) return undefined;
  const pathOf = (name: string): string => posix.join(language.homeOf(source.path, root), name);
  const manifest = language.withTestCommand((name) => read(pathOf(name)), frameworkFor(source, root, language));
  return (
    manifest && { before: read(pathOf(manifest.name)), after: new Source(pathOf(manifest.name), Buffer.from(manifest.text)) }
  );
}

/** A new test file that calls the source's first function, for its author to fill in. Undefined where none can be written. */
export async function firstTestFor(source: Source, root: string, read: ReadFile): Promise<Source | undefined> {
  const language = languageOf(source.path);
  const proving = language?.proving;
  if (!language || !proving) return undefined;
  const subject = { source, root: await proving.parse(source) };
  const [target] = proving.targets([subject], root).sort((a, b) => Number(a.constructs ?? false) - Number(b.constructs ?? false));
  const path = proving.newTestFile(source.path, undefined);
  if (!target || read(path)) return undefined;
  const framework = frameworkFor(source, root, language);
  const required = target.parameters.filter(({ optional }) => !optional);
  const result = target.results?.[0] ?? '';
  const test: TestCase = {
    title: 'gives what it should',
    words: ['gives', 'what', 'it', 'should'],
    freeName: (name) => name,
    target,
    call: {
      file: source.path,
      steps: [
        {
          name: target.exported ?? target.name,
          args: required.map(sampleOf),
          names: required.map(({ name, keyword }) => (keyword ? '*' : '') + name),
          constructs: target.constructs,
        },
      ],
    },
    expectation: {
      kind: 'equals',
      path: [],
      value:
        result === 'error'
          ? { t: 'null' }
          : sampleOf({ shape: { kind: /int|float/.test(result) ? 'number' : result === 'bool' ? 'boolean' : 'string' } }),
    },
    awaited: false,
    drained: false,
  };
  const written = proving.write(test, { root, path, model: undefined, isNew: true, framework, subject });
  return written && new Source(path, Buffer.from(proving.fileWith(written)));
}
