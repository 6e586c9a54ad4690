/** The common languages that Corral cannot audit. Their files are reported, so that no verdict seems to cover them. */
import { posix } from 'node:path';

const EXTENSIONS = {
  Astro: 'astro',
  'C#': 'cs',
  'C++': 'cc cpp cxx hpp hh',
  Clojure: 'clj cljs',
  CoffeeScript: 'coffee',
  Cython: 'pyx',
  Dart: 'dart',
  Elixir: 'ex',
  Elm: 'elm',
  Erlang: 'erl',
  'F#': 'fs',
  Groovy: 'groovy',
  Haskell: 'hs',
  Java: 'java',
  Julia: 'jl',
  Kotlin: 'kt',
  Lua: 'lua',
  'Objective-C': 'm mm',
  OCaml: 'ml',
  Perl: 'pl pm',
  PHP: 'php',
  R: 'R',
  Rust: 'rs',
  Scala: 'scala',
  Shell: 'sh bash',
  Swift: 'swift',
  Zig: 'zig',
};
const NAMES = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, all]) => all.split(' ').map((each) => [`.${each}`, name] as [string, string])),
);

export function otherLanguageOf(path: string): string | undefined {
  return NAMES.get(posix.extname(path));
}
