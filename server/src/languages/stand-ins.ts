/** What takes a program's place for `corral fakes`. A suite may name the interpreter itself, so it is in the program's own language. */
import { readFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { runnersFolder } from '../installation.ts';

const INTERPRETERS = [
  { program: /^(ba|da|k|z)?sh$/, extension: /^\.(ba|z)?sh$/, file: 'stand-in.sh' },
  { program: /^python[\d.]*$/, extension: /^\.py$/, file: 'stand_in.py' },
  { program: /^node(js)?$/, extension: /^\.[cm]?js$/, file: 'stand-in.js' },
  { program: /^ruby$/, extension: /^\.rb$/, file: 'stand-in.rb' },
  { program: /^perl$/, extension: /^\.pl$/, file: 'stand-in.pl' },
];

export interface StandIn {
  /** The programs that the subject's first line names. */
  programs: string[];
  text(exchange: string): string;
}

export function standInFor(path: string, content: Buffer): StandIn {
  const shebang = /^#!.*\n/.exec(content.subarray(0, 512).toString('latin1'))?.[0] ?? '';
  const programs = (shebang.slice(2).match(/\S+/g) ?? []).map((word) => basename(word));
  const known = INTERPRETERS.find(({ program, extension }) =>
    shebang ? programs.some((name) => program.test(name)) : extension.test(extname(path)),
  );
  const template = readFileSync(join(runnersFolder, 'fakes', known?.file ?? 'stand-in.bin'), 'utf8');
  return { programs, text: (exchange) => (known ? shebang : '') + template.replace('/corral/', () => `${exchange}/`) };
}
