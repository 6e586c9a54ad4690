/** Runs a suite with something else in one program's place: a recorder of the real program, or a fake. */
import { copyFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Jail } from '../../jail/jail.ts';
import type { Launch } from '../../jail/confinement.ts';
import type { Exit } from '../../jail/process.ts';
import { quote } from '../../jail/quote.ts';
import { installationsOf, joinToolchains } from '../../jail/toolchain.ts';
import { languages } from '../../languages/registry.ts';
import { splitCommands, valueOf } from '../../languages/shell.ts';
import { type StandIn, standInFor } from '../../languages/stand-ins.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { readSuiteOutput, type SuiteCounts } from './suite-output.ts';

export const FAKES = ['always-succeeds', 'always-fails', 'says-everything'] as const;
export type FakeName = (typeof FAKES)[number];

/** Both of these run the real subject. The first holds its output back until it ends, to keep a copy. */
type Role = FakeName | 'records' | 'passes-on';

const MOST_SAID = 2 ** 20;

export interface SuiteRun extends Exit {
  role: Role | undefined;
  /** How often the suite ran the subject. */
  calls: number;
  counts: SuiteCounts | undefined;
}

export class Substitution {
  private readonly jail: Jail;
  private readonly subject: string;
  private readonly content: Buffer;
  private readonly standIn: StandIn;
  private readonly launch: Launch;
  private script = { everything: '', code: '1' };

  /** `subject` and `folder` are relative to the jail's root. A suite may use any language, so each one's toolchain is shown. */
  static async open(jail: Jail, subject: string, folder: string, command: string): Promise<Substitution> {
    const found = await Promise.allSettled(languages.map((each) => each.plans({ root: jail.root, folder, command, paths: [] })));
    const toolchains = found.flatMap((each) => (each.status === 'fulfilled' ? (each.value[0]?.toolchain ?? []) : []));
    return new Substitution(jail, subject, { folder, command, toolchain: joinToolchains(...toolchains) });
  }

  private constructor(jail: Jail, subject: string, { folder, command, toolchain }: Launch) {
    this.jail = jail;
    this.subject = subject;
    this.content = readFileSync(join(jail.root, subject));
    this.standIn = standInFor(subject, this.content);
    const named = splitCommands(command).map(({ words }) => valueOf(words[0] ?? ''));
    const readOnly = installationsOf([...named, ...this.standIn.programs]);
    this.launch = { command, folder, toolchain: joinToolchains(toolchain, { readOnly }) };
  }

  async runUnchanged(deadlineMs: number): Promise<SuiteRun> {
    const exit = await this.jail.run(this.launch, deadlineMs);
    return { ...exit, role: undefined, calls: 0, counts: readSuiteOutput(exit.output) };
  }

  async run(role: Role, deadlineMs: number): Promise<SuiteRun> {
    const cell = this.jail.takeCell();
    const real = posix.join(posix.dirname(this.subject), `corral_real_${posix.basename(this.subject)}`);
    const realInside = join(cell.inside.root, real);
    const notes = { role: `${role}\n`, real: `${realInside}\n`, calls: '', codes: '', said: '', ...this.script };
    for (const name of [...Object.keys(notes), 'act.sh']) rmSync(join(cell.exchange, name), { force: true, recursive: true });
    for (const [name, text] of Object.entries(notes)) writeFileSync(join(cell.exchange, name), text, 'latin1');
    writeFileSync(join(cell.exchange, 'real'), notes.real);
    copyFileSync(join(runnersFolder, 'fakes', 'act.sh'), join(cell.exchange, 'act.sh'));

    const files = new Map([
      [this.subject, Buffer.from(this.standIn.text(cell.inside.exchange))],
      [real, this.content],
    ]);
    const command = `chmod +x ${quote(realInside)}; ${this.launch.command}`;
    const exit = await this.jail.run({ ...this.launch, command, files }, deadlineMs, cell);
    const read = (name: string): string => {
      const path = join(cell.exchange, name);
      return existsSync(path) && statSync(path).isFile() ? readFileSync(path).subarray(0, MOST_SAID).toString('latin1') : '';
    };
    if (role === 'records')
      this.script = { everything: everythingIn(read('said'), this.content), code: usualFailure(read('codes')) };
    const calls = read('calls').length;
    this.jail.returnCell(cell);
    return { ...exit, role, calls, counts: readSuiteOutput(exit.output) };
  }
}

/** Each line that the subject printed, then each message and reason code that it holds. */
function everythingIn(said: string, content: Buffer): string {
  const text = content.toString('latin1');
  const held = text.includes('\0')
    ? (text.match(/[ -~]{6,}/g) ?? []).filter((each) => /[a-z]{2} [a-z]{2}|[A-Z]{2}_[A-Z]|^[A-Z]+\d*$/.test(each))
    : [
        ...(text.match(/(["'`])(?:\\.|(?!\1).){3,200}\1/g) ?? []).map((each) => each.slice(1, -1)),
        ...(text.match(/\b[A-Z][A-Z\d_-]{2,}\b/g) ?? []),
      ];
  return `${unique([...said.split('\n'), ...held])
    .filter(Boolean)
    .join('\n')
    .slice(0, MOST_SAID)}\n`;
}

/** The exit code with which the subject failed most often; 0 if it never did. */
function usualFailure(codes: string): string {
  const failures = groupBy(codes.match(/^[1-9]\d*$/gm) ?? [], (code) => code);
  return [...failures].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? '0';
}
