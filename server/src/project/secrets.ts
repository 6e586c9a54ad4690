/** The values of a project's credentials, so that any text can be cleared of them: a record, a written test, a question to a model. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { textOrNothing } from '../jail/paths.ts';
import { escapePattern } from '../languages/patterns.ts';
import { languageOf } from '../languages/registry.ts';
import { attempt } from '../support/attempt.ts';
import { unique } from '../support/collections.ts';
import { masked } from '../syntax/mask.ts';
import type { Span } from '../syntax/source.ts';
import type { Reason } from '../verdict/verdict.ts';
import { contentsOf } from './contents.ts';
import { credentialsIn } from './credentials.ts';
import type { Project } from './project.ts';

/** A run of this many characters of a long secret is hidden by itself, since a report may cut a value short. */
const PIECE = 12;
const SHORTEST_DISTINCTIVE = 6;
const SETTINGS = /\.(json|ya?ml|toml|ini|cfg|pem|key)$/;
const LOCK_FILE = /lock\.(json|ya?ml)$/;

/** Unlike `admin`, it would not stand in a text by chance. */
function isDistinctive(value: string): boolean {
  return value.length >= PIECE || (value.length >= SHORTEST_DISTINCTIVE && /[^A-Za-z_-]/.test(value));
}

export class Secrets {
  private readonly pieces = new Set<string>();
  private readonly short: RegExp | undefined;

  constructor(values: string[] = []) {
    for (const value of values) for (let at = 0; at + PIECE <= value.length; at++) this.pieces.add(value.slice(at, at + PIECE));
    // Indentation and rows of dashes, as in a PEM key, say nothing of the secret.
    for (const piece of this.pieces) if (/^[\s\p{P}]*$/u.test(piece)) this.pieces.delete(piece);
    const patterns = unique(values)
      .filter(({ length }) => length < PIECE)
      .map((value) => (isDistinctive(value) ? escapePattern(value) : `(?<=["'\`])${escapePattern(value)}(?=\\\\?["'\`])`));
    this.short = patterns.length > 0 ? new RegExp(patterns.join('|'), 'g') : undefined;
  }

  get isEmpty(): boolean {
    return this.pieces.size === 0 && this.short === undefined;
  }

  /** In order, and none overlaps another. */
  spansIn(text: string): Span[] {
    const matches = this.short ? [...text.matchAll(this.short)] : [];
    const found = matches.map(({ 0: value, index }) => ({ start: index, end: index + value.length }));
    for (let at = 0; this.pieces.size > 0 && at + PIECE <= text.length; at++)
      if (this.pieces.has(text.slice(at, at + PIECE))) found.push({ start: at, end: at + PIECE });
    const spans: Span[] = [];
    for (const span of found.sort((a, b) => a.start - b.start)) {
      const last = spans.at(-1);
      if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
      else spans.push(span);
    }
    return spans;
  }

  hide(text: string): string {
    return masked(text, this.spansIn(text));
  }

  hideIn(reason: Reason): Reason {
    return { ...reason, message: this.hide(reason.message), ...(reason.output && { output: this.hide(reason.output) }) };
  }
}

/** git usually ignores these, but the tests may load them. */
function environmentFiles({ root, config, folder }: Project): { path: string; text: string }[] {
  return unique(['.', config.folder, folder]).flatMap((each) =>
    (attempt(() => readdirSync(join(root, each))) ?? [])
      .filter((name) => /^\.env(\.(?!example|sample|template)|$)/.test(name))
      .map((name) => ({ path: name, text: textOrNothing(join(root, each, name)) })),
  );
}

/** A value from any file can reach a test's result. A plain word counts only if it stands in an audited file. */
export async function secretsOf(project: Project): Promise<Secrets> {
  const audited = project.subjects.map(({ source }) => source);
  const isAudited = new Set(audited.map(({ path }) => path));
  const others = [...contentsOf(project)]
    .filter(([path]) => !isAudited.has(path) && (languageOf(path) ?? (SETTINGS.test(path) && !LOCK_FILE.test(path))))
    .map(([path, bytes]) => ({ path, text: bytes.toString() }));
  const files = [...audited, ...others, ...environmentFiles(project)];
  const found = await credentialsIn(files);
  const values = files.flatMap(({ path, text }, index) =>
    (found[index] ?? [])
      .map(({ start, end }) => text.slice(start, end))
      .filter((value) => isAudited.has(path) || isDistinctive(value)),
  );
  return new Secrets(values);
}
