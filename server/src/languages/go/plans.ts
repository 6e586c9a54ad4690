/** Finds the Go toolchain, and works out how to run a module's tests. */
import { existsSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import * as z from 'zod';
import { askHost } from '../../jail/host.ts';
import { foldersUpFrom, textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { findProgram, installationsOf, type Toolchain } from '../../jail/toolchain.ts';
import { unique } from '../../support/collections.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { Plan, PlanRequest, Step } from '../language.ts';
import { isSimple, lineOf, programsIn, splitCommands, valueOf, withoutFlags } from '../shell.ts';
import { build } from './build.ts';
import { steadyProperties } from './properties.ts';
import { flagsOfTaskFiles } from './task-flags.ts';
import { unbuiltTests } from './unbuilt-tests.ts';

const settingsSchema = z.object({
  GOROOT: z.string(),
  GOCACHE: z.string(),
  GOMODCACHE: z.string(),
  GOVERSION: z.string(),
  GOFLAGS: z.string(),
  CGO_ENABLED: z.string(),
});
const BUILD_FLAG = /^--?(tags|race|mod|trimpath|ldflags|gcflags)(=|$)/;
const RUN_FLAG = /^--?(short|run|skip|timeout|parallel)(=|$)/;
const TAKES_VALUE = /^--?(tags|mod|ldflags|gcflags|run|skip|timeout|parallel)$/;

const MISSING_MODULE = {
  sign: /GOPROXY=off|missing go\.sum entry|no required module provides/,
  fix: 'A module is not in the cache, and the jail has no network. Run `go mod download` first.',
};

/** The workspace, where there is one, since its modules test each other; else the module. */
export function homeOf(path: string, root: string): string {
  const folders = foldersUpFrom(dirname(join(root, path)), root);
  const home = ['go.work', 'go.mod'].map((name) => folders.find((folder) => existsSync(join(folder, name)))).find(Boolean);
  return relative(root, home ?? root) || '.';
}

function allPackages(folder: string): string[] {
  const file = join(folder, 'go.work');
  if (!existsSync(file)) return ['./...'];
  const modules = [
    ...textOrNothing(file)
      .replace(/\/\/.*/g, '')
      .matchAll(/^\s*use\b\s*(?:\(([^)]*)\)|(.*))/gm),
  ].flatMap(([, several, one]) => (several ?? one ?? '').match(/[^\s"]+/g) ?? []);
  return modules.map((path) => quote(`${path.replace(/^(?![./])/, './').replace(/\/$/, '')}/...`));
}

export async function findToolchain(folder: string): Promise<{ toolchain: Toolchain; go: string; version: string }> {
  const found = findProgram('go');
  if (!found)
    throw new Refusal('no-toolchain', 'There is no `go` on the PATH. Install Go, or start Corral from a shell that has it.');
  // With no proxy, a module that asks for another toolchain gets it only if the user already has it.
  const answer = await askHost(found, ['env', '-json', ...Object.keys(settingsSchema.shape)], folder, { GOPROXY: 'off' });
  if (!answer.ok)
    throw new Refusal(
      'no-toolchain',
      'Go cannot be used in this module. Run `go mod download` in it, and try again.',
      answer.complaint,
    );
  const { GOROOT, GOCACHE, GOMODCACHE, GOVERSION, GOFLAGS, CGO_ENABLED } = settingsSchema.parse(JSON.parse(answer.stdout));
  return {
    go: join(GOROOT, 'bin', 'go'),
    version: GOVERSION.replace(/^go/, 'go '),
    toolchain: {
      readOnly: [GOROOT],
      throwAway: [GOMODCACHE],
      caches: { GOCACHE },
      standIns: steadyProperties(GOROOT),
      path: [join(GOROOT, 'bin')],
      env: { GOMODCACHE, GOFLAGS: `${GOFLAGS} -buildvcs=false`.trim(), CGO_ENABLED, GOPROXY: 'off', GOTOOLCHAIN: 'local' },
    },
  };
}

/** Each with its value. */
function flagsIn(words: string[]): string[] {
  return words.flatMap((word, index) =>
    TAKES_VALUE.test(words[index - 1] ?? '') ? [] : TAKES_VALUE.test(word) ? `${word}=${words[index + 1]}` : word,
  );
}

function stepFor(line: string, { root, folder, paths }: PlanRequest): Step {
  const [command, ...others] = splitCommands(line);
  if (!command || others.length > 0 || !isSimple(command) || command.words.slice(0, 2).join(' ') !== 'go test')
    return { folder, command: line };
  const given = withoutFlags(
    command.words.slice(2),
    /^--?(v|cover|failfast|json)$/,
    /^--?(vet|count|cover(profile|mode|pkg)|shuffle|p)$/,
  );
  const words = flagsIn(given);
  const plain = (...extra: string[]): string => lineOf({ ...command, words: ['go test -vet=off -count=1', ...words, ...extra] });
  const patterns = words.filter((word) => !word.startsWith('-'));
  const packageOf = (path: string): string => quote(`./${relative(join(root, folder), join(root, path))}`);
  // `./...` takes in every package but those under a folder that the go command ignores.
  const nearest = (path: string): string | undefined =>
    words.map(valueOf).join() === './...' && !/(^|\/)(testdata|vendor|[._][^/]*)\//.test(path)
      ? lineOf({ ...command, words: ['go test -vet=off -count=1 -failfast', packageOf(posix.dirname(path))] })
      : undefined;
  const step = { folder, command: plain('-failfast'), compile: plain('-exec=true'), nearest };
  const [flags, runFlags] = [words.filter((word) => BUILD_FLAG.test(word)), words.filter((word) => RUN_FLAG.test(word))];
  const picksSubtests = runFlags.some((word) => /^--?run=.*\//.test(valueOf(word)));
  if (patterns.length + flags.length + runFlags.length < words.length || picksSubtests || command.variables.length > 0)
    return step;

  const audited = unique(paths.map((path) => posix.dirname(path)));
  const own = audited.map(packageOf);
  const wanted = { flags, patterns: patterns.length > 0 ? patterns : ['.'], audited, own };
  return {
    ...step,
    runner: {
      framework: 'go test',
      command: ['"$CORRAL_BUILD/supervisor"', ...runFlags.map((word) => word.replace(/^--?/, '-test.'))].join(' '),
      caches: /\/(go-build\d+|\.config\/go)(\/|$)/,
      build: (cell) => build(wanted, cell),
    },
  };
}

/** The project's own flags come first. Its tags may bring in tests that need a server, so the plain command is there to fall back on. */
function commandsFor(folder: string): string[] {
  const withFlags = (flags: string[]): string => ['go test', ...flags, ...allPackages(folder)].join(' ');
  const flags = flagsOfTaskFiles(folder);
  return unique([flags, flags.filter((flag) => /^--?(gcflags|short|mod)/.test(flag))].map(withFlags));
}

export async function plans(request: PlanRequest): Promise<Plan[]> {
  const folder = join(request.root, request.folder);
  const { toolchain, go, version } = await findToolchain(folder);
  const planFor = async (line: string, index: number): Promise<Plan> => {
    const step = stepFor(line, request);
    const programs = programsIn(step.command).filter((name) => name !== 'go');
    const flags = flagsIn(splitCommands(step.command)[0]?.words ?? []).map(valueOf);
    return {
      steps: [{ ...step, leftOut: programs.length === 0 ? await unbuiltTests(request, go, flags) : [] }],
      // A data race is a failure of the tests themselves.
      ...(index > 0 && { answers: ({ output = '' }) => !output.includes('DATA RACE') }),
      runtime: version,
      probe: { path: go, command: 'go version' },
      toolchain: { ...toolchain, readOnly: [...toolchain.readOnly, ...installationsOf(programs)] },
      missing: MISSING_MODULE,
    };
  };
  return Promise.all((request.command === undefined ? commandsFor(folder) : [request.command]).map(planFor));
}
