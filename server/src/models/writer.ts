/** The test-writer: what it is shown about a survivor, and how its reply becomes one added test. */
import { posix } from 'node:path';
import { mentions } from '../languages/editing.ts';
import type { Language } from '../languages/language.ts';
import { escapePattern } from '../languages/patterns.ts';
import type { Target, TestSetting, WrittenTest } from '../languages/proving.ts';
import { functionAt, linesChangedBy, type Mutant } from '../mutation/plant.ts';
import { type DraftContext, settingFor } from '../proof/drafts.ts';
import type { ProofContext } from '../proof/context.ts';
import { withLineEnds } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { unique } from '../support/collections.ts';
import { TOUCHES_CORRAL } from './generator.ts';
import type { TestTask } from './prompts.ts';

const LONGEST_NEIGHBOUR = 900;
const LONGEST_TEST = 4000;
/** A source this short is shown whole. */
const SMALL_FILE = 2000;

/** All that is needed to have a test written for one mutant. */
export class TestRequest {
  readonly setting: TestSetting;
  private readonly context: ProofContext;
  private readonly mutant: Mutant;
  private readonly targets: Target[];
  private readonly language: Language;

  constructor(context: ProofContext, drafting: DraftContext, targets: Target[], mutant: Mutant) {
    this.context = context;
    this.mutant = mutant;
    this.language = context.trial.language;
    this.targets = targets.filter(({ file }) => file === mutant.file);
    this.setting = settingFor({ name: this.subject, file: mutant.file }, drafting);
  }

  /** The outermost name, which for a method is its class. */
  get subject(): string {
    return /[\w$]+/.exec(this.mutant.function ?? posix.parse(this.mutant.file).name)?.[0] ?? 'code';
  }

  async task(): Promise<TestTask> {
    const { mutant, setting, language } = this;
    const { source } = setting.subject;
    const { before, after } = linesChangedBy(mutant, source);
    const declared = setting.model ? await language.testsIn(setting.model.source) : [];
    const texts = declared
      .map((each) => setting.model?.source.slice(each) ?? '')
      .filter(({ length }) => length <= LONGEST_NEIGHBOUR);
    const head = setting.isNew
      ? ''
      : (setting.model?.source.text.slice(0, Math.min(declared[0]?.start ?? 0, LONGEST_NEIGHBOUR)) ?? '');
    const code = this.code();
    return {
      item: `${mutant.file}:${mutant.location.start.line} ${mutant.id}`,
      language: language.name,
      framework: setting.framework,
      code,
      before,
      after,
      imports: [head.trim(), ...this.importsFor(code)].join('\n').trim(),
      neighbour: texts.find((text) => mentions(text, this.subject) > 0) ?? texts[0],
    };
  }

  /** The reply's first test and its imports, and nothing else of it; or why it is no proof. */
  async adopt(reply: string, rename: (name: string) => string): Promise<WrittenTest | string> {
    const { context, setting, language } = this;
    const whole = withLineEnds(reply, '\n');
    const text = /```\w*\n([^]*?)```/.exec(whole)?.[1] ?? whole;
    if (text.length > LONGEST_TEST || /[^\P{Cc}\t\n]/u.test(text)) return 'it is too long, or holds control characters';
    const source = new Source(setting.path, Buffer.from(text));
    const root = await context.proving.parse(source).catch(unlessTooDeep);
    if (!root || root.findAll(({ broken }) => broken).length > 0) return 'it does not parse';
    const written = context.proving.adopt({ source, root }, await language.testsIn(source), setting, rename);
    if (!written) return `it holds no plain ${setting.framework} test`;
    if (this.readsSourceOrSwitches(written)) return "it reads the source text or Corral's switches, in place of calling the code";
    return { ...written, subject: this.subject, imports: unique([...written.imports, ...this.importsFor(written.source)]) };
  }

  private readsSourceOrSwitches({ source, imports }: Omit<WrittenTest, 'subject'>): boolean {
    const names = this.targets.map(({ name }) => escapePattern(name)).join('|') || '(?!)';
    const whole = [...imports, source].join('\n');
    return (
      TOUCHES_CORRAL.test(whole) ||
      new RegExp(`\\b${escapePattern(posix.basename(this.mutant.file))}\\b`).test(source) ||
      this.context.proving.readsSource(names).test(whole)
    );
  }

  private importsFor(text: string): string[] {
    return this.targets
      .filter(({ name }) => name === this.subject || mentions(text, name) > 0)
      .flatMap((target) => this.context.proving.importsOf(target, this.setting));
  }

  /** The mutant's function. If no test can call that, also the first function that does. */
  private code(): string {
    const { source } = this.setting.subject;
    if (source.text.length <= SMALL_FILE) return source.text.trim();
    const { functions = [] } = this.context.trial.board.files.find((file) => file.source.path === source.path)?.outline ?? {};
    const own = functionAt(functions, this.mutant.fault);
    if (!own)
      return source.text.slice(Math.max(0, this.mutant.fault.start - SMALL_FILE / 2), this.mutant.fault.end + SMALL_FILE / 2);
    const isPublic = this.targets.some(({ name }) => name === this.subject);
    const caller = isPublic
      ? undefined
      : functions.find((each) => each !== own && mentions(source.slice(each), this.subject) > 0);
    return [...(caller ? [caller] : []), own].map((each) => source.slice(each)).join('\n\n');
  }
}
