/** The test-writer: what it is shown about a gap, and how its reply becomes an experiment or one added test. */
import { posix } from 'node:path';
import { hanging, indentOfNode, mentions, rewritten } from '../languages/editing.ts';
import type { Language } from '../languages/language.ts';
import { escapePattern } from '../languages/patterns.ts';
import type { Parsed, Target, TestSetting, WrittenTest } from '../languages/proving.ts';
import { statementsIn } from '../languages/shape.ts';
import { functionAt, type Mutant } from '../mutation/plant.ts';
import { draftContextOf, type ProofContext } from '../proof/context.ts';
import { settingFor } from '../proof/drafts.ts';
import type { Experiment } from '../proof/growth/experiment.ts';
import { canGrow, type Host, hostFrom, hostIn } from '../proof/growth/host.ts';
import { essenceOf } from '../proof/placing.ts';
import { withLineEnds } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { unique } from '../support/collections.ts';
import type { Gap } from '../verdict/verdict.ts';
import { TOUCHES_CORRAL } from './generator.ts';
import type { TestReply, TestTask } from './prompts.ts';

const LONGEST_NEIGHBOUR = 900;
const LONGEST_TEST = 4000;
/** A source this short is shown whole. */
const SMALL_FILE = 2000;
const MOST_WORDS = 8;
const READS_SOURCE = "it reads the source text or Corral's switches, in place of calling the code";

function withStatements({ whole, body }: Host, statements: string, { shape }: Language): string | undefined {
  const own = statementsIn(body, shape);
  const [first, last] = [own[0], own.at(-1)];
  return (
    first &&
    last &&
    rewritten(whole, [{ start: first.start, end: last.end, replacement: hanging(statements.trim(), indentOfNode(first)) }])
  );
}

/** All that is needed to have a test written for one gap, of which `mutant` is the first fault. */
export class TestRequest {
  readonly setting: TestSetting;
  private readonly targets: Target[];
  private readonly language: Language;

  /** `example` is the test to copy. */
  constructor(
    private readonly context: ProofContext,
    private readonly gap: Pick<Gap, 'message'> & { diff: string },
    readonly mutant: Mutant,
    readonly example: { from: Experiment; text: string } | undefined,
  ) {
    this.language = context.trial.language;
    this.targets = context.targets.filter(({ file }) => file === mutant.file);
    const setting = settingFor({ name: this.subject, file: mutant.file }, draftContextOf(context));
    this.setting = example
      ? { ...setting, path: example.from.origin.file.source.path, model: example.from.origin.file, isNew: false }
      : setting;
  }

  /** The outermost name, which for a method is its class. */
  get subject(): string {
    return /[\w$]+/.exec(this.mutant.function ?? posix.parse(this.mutant.file).name)?.[0] ?? 'code';
  }

  async task(): Promise<TestTask> {
    const { mutant, setting, language, example } = this;
    const task = {
      item: `${mutant.file}:${mutant.location.start.line} ${mutant.id}`,
      language: language.name,
      framework: setting.framework,
      code: this.code(),
      gap: this.gap.message,
      diff: this.gap.diff,
      host: example?.text,
    };
    if (example) return task;
    const declared = setting.model ? await language.testsIn(setting.model.source) : [];
    const texts = declared
      .map((each) => setting.model?.source.slice(each) ?? '')
      .filter(({ length }) => length <= LONGEST_NEIGHBOUR);
    const head = setting.isNew
      ? ''
      : (setting.model?.source.text.slice(0, Math.min(declared[0]?.start ?? 0, LONGEST_NEIGHBOUR)) ?? '');
    return {
      ...task,
      imports: [head.trim(), ...this.importsFor(task.code)].join('\n').trim(),
      neighbour: texts.find((text) => mentions(text, this.subject) > 0) ?? texts[0],
    };
  }

  /** The reply's first test and its imports, and nothing else of it; or why it is no proof. */
  async adopt(reply: string, rename: (name: string) => string): Promise<WrittenTest | string> {
    const { context, setting, language } = this;
    const parsed = await this.parse(reply);
    if (typeof parsed === 'string') return parsed;
    const written = context.proving.adopt(parsed, await language.testsIn(parsed.source), setting, rename);
    if (!written) return `it holds no plain ${setting.framework} test`;
    if (this.readsSourceOrSwitches(written)) return READS_SOURCE;
    return { ...written, subject: this.subject, imports: unique([...written.imports, ...this.importsFor(written.source)]) };
  }

  /** The reply's first test as a changed copy of the example, or why it is none. Bare statements take the place of that one's. */
  async asExperiment(
    { when, code }: TestReply,
    { from, text }: NonNullable<TestRequest['example']>,
  ): Promise<Experiment | string> {
    const { context, setting, language } = this;
    const parsed = await this.parse(code);
    if (typeof parsed === 'string' || !canGrow(language)) return typeof parsed === 'string' ? parsed : 'it cannot be watched';
    const declared = await language.testsIn(parsed.source);
    const whole = declared[0] ? hostIn(parsed.root, language, declared[0])?.whole : undefined;
    const source = declared[0] ? whole && rewritten(whole) : withStatements(from.test, parsed.source.text, language);
    const test = source && (await hostFrom(source, setting.path, language));
    if (!test) return `it holds no plain ${setting.framework} test`;
    const adopted = context.proving.adopt(parsed, declared, setting, String);
    const imports = unique([...(adopted?.imports ?? []), ...this.importsFor(source, false)]);
    if (this.readsSourceOrSwitches({ source, imports })) return READS_SOURCE;
    const setUpOf = (host: Host | undefined): string =>
      essenceOf(
        [
          ...(host?.decorators ?? []).map((each) => each.text),
          ...(host?.steps ?? []).map(({ node, assertion, action }) => (assertion ? (action?.text ?? '') : node.text)),
        ].join(''),
      );
    if (setUpOf(test) === setUpOf(await hostFrom(text, setting.path, language))) return 'it does just what the nearest test does';
    const words = when.replace(/^\s*(when|if)\b/i, '').match(/[\p{L}\d][\p{L}\d_-]*/gu) ?? ['its', 'input', 'differs'];
    const phrase = `when ${words
      .slice(0, MOST_WORDS)
      .join(' ')
      .replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase())}`;
    return { origin: from.origin, kind: 'copy', test, imports, phrases: [phrase], cost: 0 };
  }

  private async parse(reply: string): Promise<Parsed | string> {
    const whole = withLineEnds(reply, '\n');
    const text = /```\w*\n([^]*?)```/.exec(whole)?.[1] ?? whole;
    if (text.length > LONGEST_TEST || /[^\P{Cc}\t\n]/u.test(text)) return 'it is too long, or holds control characters';
    const source = new Source(this.setting.path, Buffer.from(`${text}\n`));
    const root = await this.context.proving.parse(source).catch(unlessTooDeep);
    return !root || root.findAll(({ broken }) => broken).length > 0 ? 'it does not parse' : { source, root };
  }

  private readsSourceOrSwitches({ source, imports }: Pick<WrittenTest, 'source' | 'imports'>): boolean {
    const names = this.targets.map(({ name }) => escapePattern(name)).join('|') || '(?!)';
    const whole = [...imports, source].join('\n');
    return (
      TOUCHES_CORRAL.test(whole) ||
      new RegExp(`\\b${escapePattern(posix.basename(this.mutant.file))}\\b`).test(source) ||
      this.context.proving.readsSource(names).test(whole)
    );
  }

  private importsFor(text: string, withSubject = true): string[] {
    return this.targets
      .filter(({ name }) => (withSubject && name === this.subject) || mentions(text, name) > 0)
      .flatMap((target) => this.context.proving.importsOf(target, this.setting));
  }

  /** The mutant's function. If no test can call that, also the first function that does. */
  private code(): string {
    const { source } = this.setting.subject;
    if (source.text.length <= SMALL_FILE) return source.text.trim();
    const { functions = [] } = this.context.trial.board.files.find((file) => file.source.path === source.path)?.outline ?? {};
    const own = functionAt(functions, this.mutant.fault);
    if (!own || own.end - own.start > 2 * SMALL_FILE)
      return source.text.slice(Math.max(0, this.mutant.fault.start - SMALL_FILE / 2), this.mutant.fault.end + SMALL_FILE / 2);
    const isPublic = this.targets.some(({ name }) => name === this.subject);
    const caller = isPublic
      ? undefined
      : functions.find((each) => each !== own && mentions(source.slice(each), this.subject) > 0);
    return [...(caller ? [caller] : []), own].map((each) => source.slice(each)).join('\n\n');
  }
}
