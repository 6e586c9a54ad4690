/** A page of gaps with all that it takes to write their tests. What several gaps share is given once. */
import type { DeclaredTest } from '../languages/declared-test.ts';
import { languageOf } from '../languages/registry.ts';
import { credentialsIn } from '../project/credentials.ts';
import { fromDisk } from '../project/files.ts';
import { plainDiff } from '../report/diff.ts';
import { addedBy } from '../report/proofs.ts';
import { groupBy, unique } from '../support/collections.ts';
import { clipped } from '../support/words.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { maskedSource } from '../syntax/mask.ts';
import type { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { bestMatch } from '../trial/declarations.ts';
import { fileIn, nameIn } from '../verdict/test-id.ts';
import { proofsOf } from '../workspace/checking.ts';
import { shownSourceOf } from '../workspace/layer.ts';
import { isMiss } from '../workspace/marks.ts';
import type { SignedGap } from '../workspace/signed-gaps.ts';
import { scaffoldOf } from './scaffold.ts';
import type { Page, ShownGap } from './shapes.ts';
import { briefly } from './showing.ts';

/** In characters. Codex cuts a reply at about 10,000 tokens. */
const ROOM = { page: 20_000, test: 2000, scaffold: 8000 };
/** A file that no test loads is one gap, with hundreds. */
const MOST_FAULTS = 40;
/** Of a longer function, and of a file's top level, only a stretch around the gap is shown. */
const STRETCH_LINES = { function: 150, topLevel: 20 };

interface TestFile {
  shown: Source;
  declared: DeclaredTest[];
}

async function readTestFile(root: string, path: string): Promise<TestFile | undefined> {
  const source = fromDisk(root)(path);
  const language = languageOf(path);
  if (!source || !language) return undefined;
  const [credentials = []] = await credentialsIn([source]);
  return { shown: maskedSource(source, credentials), declared: (await language.testsIn(source).catch(unlessTooDeep)) ?? [] };
}

/** With no test near the gap, the file that catches most of its neighbours. */
function testFileOf({ gap, layer }: SignedGap): string | undefined {
  const neighbours = (layer.verdict?.mutants ?? []).filter(({ file }) => file === gap.file);
  const files = neighbours.flatMap(({ killedBy, coveredBy = [] }) => [...killedBy, ...coveredBy]).map(fileIn);
  const [commonest] = [...groupBy(files, (file) => file).values()].sort((a, b) => b.length - a.length);
  return gap.tests.slice(0, 1).map(fileIn)[0] ?? commonest?.[0];
}

function codeAround({ gap, layer }: SignedGap): NonNullable<Page['code']>[number] {
  const lines = linesOf(shownSourceOf(layer).text);
  const owner = layer.verdict?.functions.find(({ file, name }) => file === gap.file && name === gap.function)?.location;
  const first = owner?.start.line ?? 1;
  const last = owner?.end.line ?? lines.length;
  const stretch = owner ? STRETCH_LINES.function : STRETCH_LINES.topLevel;
  // Stretches overlap by half, so that the gap is never at the edge and its neighbours share one.
  const step = stretch / 2;
  const steps = last - first < stretch ? 0 : Math.max(0, Math.round((gap.location.start.line - first) / step) - 1);
  const line = first + steps * step;
  return { file: gap.file, line, source: lines.slice(line - 1, Math.min(last, line - 1 + stretch)).join('\n') };
}

function withFaults(signed: SignedGap): ShownGap {
  const missed = signed.marks.filter(isMiss);
  const proofs = proofsOf(missed);
  const [lead, ...others] = missed
    .slice(0, MOST_FAULTS)
    .map(({ mutant, layer, range }) => ({ line: range.start.line + 1, diff: plainDiff(mutant, shownSourceOf(layer)) }));
  return {
    ...briefly(signed),
    ...(lead && { diff: lead.diff }),
    ...(others.length > 0 && { otherFaults: others }),
    ...(proofs.length > 0 && { proof: clipped(proofs.map(addedBy).join('\n'), ROOM.test) }),
  };
}

function assembled(all: SignedGap[], files: Map<string, TestFile | undefined>): Omit<Page, 'total'> {
  const nearTests = new Map<string, DeclaredTest>();
  const gaps = all.map((signed): ShownGap => {
    const [id] = signed.gap.tests;
    const testFile = testFileOf(signed);
    const file = testFile === undefined ? undefined : files.get(testFile);
    const test = id && file && !nearTests.has(id) ? bestMatch(nameIn(id), file.declared) : undefined;
    if (id && test) nearTests.set(id, test);
    const source = test && file && clipped(file.shown.slice(test), ROOM.test);
    return { ...withFaults(signed), ...(id && { nearestTest: { id, source } }), testFile };
  });
  const code = new Map(all.map(codeAround).map((each) => [`${each.line} ${each.file}`, each]));
  const testFiles = unique(gaps.flatMap(({ testFile }) => testFile ?? [])).flatMap((path) => {
    const file = files.get(path);
    const near = [...nearTests].flatMap(([id, test]) => (fileIn(id) === path ? test : []));
    return file ? { file: path, source: clipped(scaffoldOf(file.shown.text, file.declared, near), ROOM.scaffold) } : [];
  });
  return { gaps, code: [...code.values()], testFiles };
}

/** As many as fit, and at least one. */
export async function fullPageOf(all: SignedGap[]): Promise<Page> {
  const files = new Map<string, TestFile | undefined>();
  let page = assembled([], files);
  for (const [index, signed] of all.entries()) {
    const path = testFileOf(signed);
    if (path !== undefined && !files.has(path)) files.set(path, await readTestFile(signed.standing.root, path));
    const longer = assembled(all.slice(0, index + 1), files);
    if (index > 0 && JSON.stringify(longer).length > ROOM.page) return { ...page, total: all.length, cursor: signed.gap.id };
    page = longer;
  }
  return { ...page, total: all.length };
}
