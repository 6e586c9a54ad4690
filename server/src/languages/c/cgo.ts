/** C that Go compiles into a package, and that Go's tests judge. */
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { textOrNothing } from '../../jail/paths.ts';
import { flagsOfTaskFiles } from '../go/task-flags.ts';
import type { PlanRequest } from '../language.ts';
import { isSimple, splitCommands } from '../shell.ts';
import type { Recipe } from './build.ts';

export function usesCgo(folder: string): boolean {
  const sources = readdirSync(folder).filter((name) => name.endsWith('.go'));
  return sources.some((name) => /^\s*(import\s+)?"C"/m.test(textOrNothing(join(folder, name))));
}

export function isUnderCgo({ root, paths }: PlanRequest): boolean {
  return paths.some((path) => usesCgo(dirname(join(root, path))));
}

/** Builds each package's test program once, and runs them all as one test. Undefined for a command that is more than a plain `go test`. */
export function withGo({
  root,
  folder,
  command: given,
}: PlanRequest): (Pick<Recipe, 'build' | 'tests' | 'buildFile'> & { command: string }) | undefined {
  const [line, ...others] = splitCommands(given ?? ['go test', ...flagsOfTaskFiles(join(root, folder)), './...'].join(' '));
  if (
    !line ||
    others.length > 0 ||
    !isSimple(line) ||
    line.variables.length > 0 ||
    line.words.slice(0, 2).join(' ') !== 'go test'
  )
    return undefined;
  const words = line.words.slice(2).filter((word) => !/^--?(v|count=\d+)$/.test(word));
  const flags = words.filter((word) => /^--?(tags=|gcflags=|mod=|race$)/.test(word));
  const patterns = words.filter((word) => word.startsWith('.'));
  const short = words.filter((word) => /^--?short$/.test(word)).map(() => '-test.short');
  if (flags.length + patterns.length + short.length < words.length) return undefined;
  const listing = `go list ${flags.join(' ')} -f '{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}' ${patterns.join(' ')}`;
  const forEach = (action: string): string =>
    `while read -r package; do (cd "$package" && ${action}) </dev/null || exit 1; done <corral-build/packages`;
  return {
    command: ['go test -vet=off -count=1 -failfast', ...words].join(' '),
    build: `mkdir -p corral-build && ${listing} >corral-build/packages && ${forEach(`go test -c -vet=off ${flags.join(' ')} -o corral-build/tests`)}`,
    tests: { command: forEach(['corral-build/tests -test.failfast -test.paniconexit0', ...short].join(' ')), name: 'go test' },
    buildFile: 'go.mod',
  };
}
