/** Takes this machine's paths and the user's secrets out of a verdict that is about to be signed. In audited source only credentials are masked. */
import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { isInside } from '../jail/paths.ts';
import { escapePattern } from '../languages/patterns.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { Secrets } from '../project/secrets.ts';
import { SEATS } from '../verdict/seats.ts';
import type { Location, MutantContext, Proof, JudgedMutant, Reason, Verdict } from '../verdict/verdict.ts';

export const REDACTED = '[redacted]';
/** What stands for the folders above a path that is neither in the project nor under the home folder. */
export const ELIDED = '…/';

const SECRET_NAME = /key|token|secret|passw|credential|auth(?!or(?!i))/i;
const LEAST_SECRET = 6;
const ABSOLUTE_PATH = /(?<=^|[\s'"`(=:,[]|file:\/\/)\/(?!\/|dev\/null\b)[^\s'"`:,()[\]/]+(?:\/[^\s'"`:,()[\]]*)+/g;
const NAMED_VALUE = /(?<=^|\s)((?:--?)?[\w-]+)=('[^']*'|"[^"]*"|\S+)|(?<=^|\s)(--[\w-]+) +(?!-)('[^']*'|"[^"]*"|\S+)/g;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g;

export class Redactor {
  private readonly root: string;
  /** A short root counts only where a path begins, or after a flag such as `-I`: in `src/app/`, `/app/` is another folder. */
  private readonly rootPrefix: RegExp;
  private readonly secrets: string[];

  /** `publicText` is the audited source: a value that stands in it is no secret. */
  constructor(
    root: string,
    passEnv: string[],
    publicText: string[],
    moreSecrets: Record<string, string | undefined> = {},
    private readonly credentials = new Secrets(),
  ) {
    this.root = root;
    const start = root.split('/').length > 3 ? '' : '(?<=^|[^\\w.~-]|(?:^|\\s)-\\w)';
    this.rootPrefix = new RegExp(`${start}${escapePattern(root)}/`, 'g');
    this.secrets = Object.entries({ ...process.env, ...moreSecrets })
      .filter(([name]) => passEnv.includes(name) || (SECRET_NAME.test(name) && !/_(SOCK|PATH|FILE)$/.test(name)))
      .map(([, value = '']) => value)
      .filter((value) => value.length >= LEAST_SECRET && !publicText.some((text) => text.includes(value)))
      .sort((a, b) => b.length - a.length);
  }

  /** Masks the project's credentials, and no more. That is enough for a verdict that is only shown to the user. */
  withoutSecrets(verdict: Verdict, files: PlantedFile[]): Verdict {
    const { credentials } = this;
    const hide = (text: string): string => credentials.hide(text);
    const maskedIn = (path: string): Location[] | undefined => {
      const { source } = files.find((file) => file.source.path === path) ?? {};
      const locations = source && credentials.spansIn(source.text).map((span) => source.locate(span));
      return locations?.length ? locations : undefined;
    };
    const inContext = ({ text, guard, nearest, ...rest }: MutantContext): MutantContext => ({
      ...rest,
      text: hide(text),
      guard: guard && { ...guard, text: hide(guard.text) },
      nearest: nearest?.map((operand) => ({ ...operand, text: hide(operand.text) })),
    });
    return {
      ...verdict,
      reasons: verdict.reasons.map((each) => credentials.hideIn(each)),
      notes: verdict.notes.map((each) => credentials.hideIn(each)),
      files: verdict.files.map((file) => ({ ...file, masked: maskedIn(file.path) })),
      mutants: verdict.mutants.map((mutant) => ({
        ...mutant,
        original: hide(mutant.original),
        replacement: hide(mutant.replacement),
        context: mutant.context && inContext(mutant.context),
      })),
    };
  }

  verdict(given: Verdict, files: PlantedFile[] = []): Verdict {
    const verdict = this.withoutSecrets(given, files);
    const { run, tests, proofs, mutants } = verdict;
    const unfit = new Set(proofs.filter((proof) => !this.allows(proof)).map(({ id }) => id));
    const kept = mutants.map((mutant) => this.mutant(mutant, unfit));
    const producedBy = { ...verdict.producedBy };
    for (const name of SEATS) {
      const seat = producedBy[name];
      producedBy[name] = seat && {
        ...seat,
        failures: seat.failures?.map(({ item, problem }) => ({ item, problem: this.prose(problem) })),
      };
    }
    const withCommand = <Each extends { command: string; folder: string }>(each: Each): Each => ({
      ...each,
      command: this.command(each.command, each.folder),
    });
    return {
      ...verdict,
      reasons: verdict.reasons.map((reason) => this.reason(reason)),
      notes: verdict.notes.map((note) => this.reason(note)),
      provenMissed: kept.filter(({ proof }) => proof).length,
      mutants: kept,
      tests: tests.map((test) => ({ ...test, id: this.name(test.id), name: this.name(test.name) })),
      critique: {
        ...verdict.critique,
        findings: verdict.critique.findings.map((each) => ({
          ...each,
          test: each.test && this.name(each.test),
          name: this.name(each.name),
          quote: this.name(each.quote),
          reason: this.prose(each.reason),
        })),
      },
      producedBy,
      proofs: proofs.filter(({ id }) => !unfit.has(id)),
      run: {
        ...run,
        grants: { ...run.grants, mounts: run.grants.mounts.map((path) => this.path(path, '.')) },
        suites: run.suites.map(withCommand),
        given: run.given && withCommand(run.given),
      },
    };
  }

  /** Whether a written test holds nothing that would have to be hidden. */
  allows({ source, imports }: Pick<Proof, 'source' | 'imports'>): boolean {
    return [source, ...imports].every((text) => this.name(text) === text);
  }

  /** For a test's name or a result, in which other text that starts with a slash is data, such as a URL's path. */
  name(text: string): string {
    const hidden = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), this.credentials.hide(text));
    return hidden
      .replace(ABSOLUTE_PATH, (path) => (this.isPersonal(path) ? this.path(path, '.') : path))
      .replace(this.rootPrefix, './');
  }

  prose(text: string, folder = '.'): string {
    const inside = text.replace(this.rootPrefix, `${relative(folder, '.') || '.'}/`);
    return this.name(inside.replace(ABSOLUTE_PATH, (path) => this.path(path, folder))).replace(URL_PASSWORD, REDACTED);
  }

  private command(line: string, folder: string): string {
    return this.prose(line, folder).replace(NAMED_VALUE, (whole, assigned?: string, _value?: string, flag?: string) =>
      SECRET_NAME.test(assigned ?? flag ?? '') ? `${assigned ? `${assigned}=` : `${flag} `}${REDACTED}` : whole,
    );
  }

  private isPersonal(path: string): boolean {
    return isInside(path, this.root) || (homedir() !== '/' && isInside(path, homedir()));
  }

  private path(path: string, folder: string): string {
    if (isInside(path, this.root)) return `./${relative(join(this.root, folder), path)}`;
    return this.isPersonal(path) ? `~/${relative(homedir(), path)}` : ELIDED + basename(path);
  }

  private reason({ code, message, output }: Reason): Reason {
    return { code, message: this.command(message, '.'), ...(output && { output: this.prose(output) }) };
  }

  private mutant(mutant: JudgedMutant, unfitProofs: Set<string>): JudgedMutant {
    const { killedBy, reason, outcome, witness, proof, unproven, context } = mutant;
    const proven = unfitProofs.has(proof ?? '')
      ? {
          proof: undefined,
          witness: undefined,
          unproven: 'its test would hold a credential, a granted value or a path of this machine',
        }
      : {
          witness: witness && {
            call: this.name(witness.call),
            today: this.name(witness.today),
            mutated: this.name(witness.mutated),
          },
          unproven: unproven && this.command(unproven, '.'),
        };
    const why = reason && (outcome === 'ignored' ? this.name(reason) : this.command(reason, '.'));
    return {
      ...mutant,
      killedBy: killedBy.map((id) => this.name(id)),
      coveredBy: mutant.coveredBy?.map((id) => this.name(id)),
      ...(context && {
        context: {
          ...context,
          tests: context.tests.map((id) => this.name(id)),
          nearest: context.nearest?.map(({ text, value }) => ({ text, value: this.name(value) })),
        },
      }),
      reason: why,
      opinion: mutant.opinion && { ...mutant.opinion, text: this.name(mutant.opinion.text) },
      ...proven,
    };
  }
}
