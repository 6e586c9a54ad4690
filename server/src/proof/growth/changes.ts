/** The small changes that can be made to what a test gives the code. Each has words for a name, and a cost that ranks it. */
import { following, followingItem, hanging, indentOfNode, mentions, removing, rewritten } from '../../languages/editing.ts';
import { inserting, replacing } from '../../languages/growing.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { wordsIn } from '../../support/words.ts';
import { contains, type Splice } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { Value } from '../../verdict/values.ts';
import type { Clues } from './clues.ts';
import type { Experiment } from './experiment.ts';
import { type GrowingLanguage, isCall, type Step } from './host.ts';
import { type Habits, type Place, placeOf } from './inputs.ts';
import { describing } from './names.ts';
import { cellsFor } from './rows.ts';
import { optionsFor, text, valuesFor } from './substitutes.ts';

const METHODS = ['get', 'post', 'put', 'patch', 'delete', 'options', 'head'];
const HOOK = /^(beforeEach\b|before\b(?!\W+(all|context))|setup\b|def set_?[uU]p\b)/;
/** An `await` that is in no function of the code's own. */
const AWAITS = /(?<!\basync\b[^]*)\bawait\b/;
const MOST_BORROWED = 6;

export interface Change {
  splices: Splice[];
  phrase: string;
  cost: number;
}

export interface Setting {
  language: GrowingLanguage;
  habits: Habits;
  clues: Clues;
  parametersOf: (callee: string) => string[];
  /** Whether a struct has this field. */
  declares: (type: string, field: string) => boolean;
}

const when = (label: string, state: string): string =>
  label ? `when ${label} is ${state}` : state === 'empty' ? 'for empty input' : `for ${state}`;

class Changes {
  private readonly found: Change[] = [];
  private readonly clueWords: Set<string>;

  constructor(
    private readonly experiment: Experiment,
    private readonly setting: Setting,
  ) {
    this.clueWords = new Set(wordsIn(setting.clues.text).filter(({ length }) => length > 2));
  }

  all(): Change[] {
    const { test, kind } = this.experiment;
    const [row] = kind === 'row' ? (test.table?.rows ?? []) : [];
    if (row) for (const [column, cell] of cellsFor(this.experiment, 'input')) this.vary(cell, [], column);
    else for (const step of test.steps) this.varyStep(step);
    for (const decorator of row ? [] : (test.decorators ?? [])) {
      if (!/parametrize|skip|usefixtures|patch/.test(decorator.text)) this.vary(decorator, []);
      if (this.setting.habits.setUps.has(decorator.text))
        this.add([removing(decorator)], `without ${describing(decorator.text)}`, 2.5);
    }
    if (!row) this.borrowSetUps();
    if (!row) this.renameEverywhere();
    return this.found.sort((a, b) => a.cost - b.cost);
  }

  /** A change that touches what the mutant's code names is the likelier to matter. */
  private add(splices: Splice[], phrase: string, cost: number, touched = ''): void {
    const words = unique(wordsIn(`${phrase} ${touched}`)).filter(
      (word) => this.clueWords.has(word) && !/^(when|for|with)$/.test(word),
    );
    this.found.push({ splices, phrase, cost: cost + 1.2 - Math.min(1.8, 0.9 * words.length) });
  }

  private show(value: Value): string {
    return this.setting.language.growing.literal(value, this.experiment.origin.file);
  }

  private varyStep(step: Step): void {
    const { steps } = this.experiment.test;
    const { node, assertion, action, bound } = step;
    const isAlike = (other: Step): boolean => other !== step && other.node.parent === node.parent;
    if (assertion) {
      const others = steps.filter((other) => isAlike(other) && other.assertion && other.action);
      return (
        action &&
        this.vary(
          action.node,
          others.map((other) => removing(other.node)),
        )
      );
    }
    const inputs = steps
      .filter((other) => other !== step)
      .map((other) => (other.assertion ? (other.action?.text ?? '') : other.node.text));
    if (!step.acts && bound.length > 0 && !bound.some((name) => mentions(inputs.join('\n'), name.text) > 0)) return;
    this.vary(node, []);
    if (bound.length > 0 || !action || !steps.some((other) => isAlike(other) && other.acts)) return;
    this.add([removing(node)], `without ${describing(action.text)}`, 2.5);
    this.add([following(node, node.text)], `after ${describing(action.text)} twice`, 3.5);
  }

  /** `also` is made along with each change. */
  private vary(region: SyntaxNode, also: Splice[], column?: string): void {
    const { language, parametersOf } = this.setting;
    const { growing, proving } = language;
    const from = this.found.length;
    region.walk((node) => {
      const own =
        node === region && column
          ? { slot: placeOf(node, language, parametersOf)?.slot ?? column, label: describing(column) }
          : undefined;
      const place = own ?? placeOf(node, language, parametersOf);
      const isAction =
        this.experiment.test.steps.some(({ action }) => action?.node === node) &&
        node.findAll((each) => isCall(each, language))[0]?.end === node.end;
      if (place && !isAction && node.role !== 'arguments' && node.type !== 'literal_value') this.swap(node, place);
      // A cell is worked out as its file loads, where an error would stop every test.
      if (column !== undefined && !growing.observer.isCompiled && isCall(node, language)) return false;
      if (growing.collectionOf(node)) this.reshape(node, place ?? { slot: '', label: '' });
      if (isCall(node, language)) this.swapMethod(node);
      for (const { phrase, ...splice } of growing.mockChanges?.(node) ?? []) this.add([splice], phrase, 1.6);
      return node.named && !language.shape.isText(node) && (!proving.literal(node) || growing.collectionOf(node) !== undefined);
    });
    for (const change of this.found.slice(from)) change.splices.push(...also);
  }

  private swap(node: SyntaxNode, { slot, label }: Place): void {
    const { language, habits, clues } = this.setting;
    const old = language.proving.literal(node);
    const options = optionsFor(old, clues).map(([value, cost, words]) => ({ code: this.show(value), cost, words }));
    const borrowed = (habits.values.get(slot) ?? []).filter((code) => this.canRead(code, node)).slice(0, MOST_BORROWED);
    const isOptional = language.growing.observer.isCompiled
      ? /^(&|\[\]|map|func)/.test(node.text)
      : language.growing.entryOf(node.parent ?? node) !== undefined;
    const all = [
      ...options,
      ...borrowed.map((code, index) => ({ code, cost: 2.2 + 0.15 * index, words: undefined })),
      ...(isOptional ? [{ code: this.show({ t: 'null' }), cost: 3, words: undefined }] : []),
    ];
    for (const { code, cost, words } of all)
      if (code !== node.text)
        this.add([replacing(node, hanging(code, indentOfNode(node)))], when(label, words ?? describing(code)), cost);
  }

  private reshape(collection: SyntaxNode, { slot, label }: Place): void {
    const { language, habits, clues } = this.setting;
    const { growing } = language;
    const items = collection.parts;
    const [keys, isArguments] = [items.map((item) => growing.entryOf(item)?.key), collection.role === 'arguments'];
    // A compiler holds a call, and a struct with no keys, to its number of values.
    const type = growing.observer.isCompiled ? (collection.parent?.field('type')?.text ?? '') : undefined;
    const isFixed = type !== undefined && !type.startsWith('[');
    const canTake = (key: string): boolean => type === undefined || /map/i.test(type) || this.setting.declares(type, key);
    for (const [index, item] of items.entries()) {
      const key = keys[index];
      if (key === undefined && (isFixed || (isArguments && (index === 0 || index < items.length - 1)))) continue;
      const splice =
        items.length === 1 && !isArguments && !collection.text.includes(',')
          ? replacing({ start: collection.start + 1, end: collection.end - 1 }, '')
          : removing(item);
      this.add(
        [splice],
        (key ?? (isArguments || items.length > 1)) ? `without ${key ?? describing(item.text)}` : when(label, 'empty'),
        key ? 2 : 2.2,
        label,
      );
    }
    const last = items.at(-1);
    const adding = (code: string): Splice[] => [last ? followingItem(last, code) : inserting(collection.start + 1, code)];
    if (last && !isArguments && !isFixed && items.every(language.shape.isText)) {
      this.add(adding(this.show(text('other'))), `with several ${label || 'items'}`, 2.3);
      this.add(adding(last.text), `with a duplicate in ${label || 'the list'}`, 2.6);
      this.add(adding(this.show(text(''))), `with an empty item in ${label || 'the list'}`, 2.6);
    }
    const takesEntries = growing.collectionOf(collection)?.takesEntries;
    for (const { key, index, text: code } of habits.items.get(slot) ?? []) {
      const fits =
        key === undefined
          ? !isFixed && !keys.some(Boolean) && (!isArguments || index === items.length)
          : takesEntries && !keys.includes(key) && canTake(key);
      if (fits && this.canRead(code, collection) && !items.some((item) => item.text === code))
        this.add(adding(code), `with ${key ?? describing(code)}`, 2.4, code);
    }
    const extra =
      takesEntries && !isArguments && keys.some(Boolean)
        ? growing.entry('extra', this.show(text('value')), collection)
        : undefined;
    if (extra && !growing.observer.isCompiled)
      this.add(
        adding(extra),
        'with an unknown field',
        3,
        /extra|unknown|whitelist|strict|strip|pick|permit/i.test(clues.text) ? clues.text : '',
      );
    for (const key of takesEntries ? clues.keys.filter((each) => !keys.includes(each) && canTake(each)) : []) {
      const values = valuesFor(key, clues);
      const isKnown = habits.items.get(slot)?.some((item) => item.key !== undefined) === true;
      for (const [index, code] of unique([
        ...(habits.values.get(key) ?? []).slice(0, 2),
        ...values.map((each) => this.show(each)),
      ]).entries()) {
        const entry = growing.entry(key, code, collection);
        if (entry && this.canRead(code, collection))
          this.add(
            adding(entry),
            describing(code) === key ? `with ${key}` : when(key, describing(code)),
            (isKnown ? 2.6 : 3.6) + 0.3 * index,
          );
      }
    }
  }

  private swapMethod(call: SyntaxNode): void {
    const { name = '', args = [] } = this.setting.language.proving.call(call) ?? {};
    const [word] = call
      .findAll((node) => node.children.length === 0 && node.text === name && !args.some((each) => contains(each.node, node)))
      .slice(-1);
    if (!word || !METHODS.includes(name) || !/^\W+\//.test(args[0]?.node.text ?? '')) return;
    for (const method of METHODS.filter((each) => each !== name && (METHODS.indexOf(each) < 2 || this.clueWords.has(each))))
      this.add([replacing(word, method)], `for ${method.toUpperCase()}`, 2, 'method');
  }

  /** A name that the set-up and the action share, such as a file's, must change in both. */
  private renameEverywhere(): void {
    const { language, clues } = this.setting;
    const inputs = this.experiment.test.steps.flatMap(({ node, assertion, action }) => (assertion ? (action?.node ?? []) : node));
    const texts = inputs.flatMap((node) => node.findAll(language.shape.isText, language.shape.isText));
    const names = groupBy(
      texts.flatMap((node) =>
        unique(node.text.slice(1, -1).match(/(?<![\w\\.])[A-Za-z]\w{2,}/g) ?? []).map((name) => ({ name, node })),
      ),
      ({ name }) => name,
    );
    for (const [name, uses] of [...names].filter(([, { length }]) => length > 1 && length < texts.length).slice(0, MOST_BORROWED))
      for (const sign of clues.strings.filter((each) => /^[^\w\s'"`\\]$/.test(each))) {
        const splices = uses.map(({ node }) =>
          replacing(
            node,
            node.text.replace(new RegExp(`\\b${name}\\b`, 'g'), () => sign + name),
          ),
        );
        this.add(splices, `when ${name} starts with ${describing(`"${sign}"`)}`, 2.2);
      }
  }

  /** What another test, or a hook, does to something that this one uses: as it is, and changed. */
  private borrowSetUps(): void {
    const { whole, steps, decorators } = this.experiment.test;
    const action = steps.findLast(({ acts }) => acts)?.node;
    const targets = new Set(steps.map(({ node }) => targetOf(node.text)));
    for (const [code, node] of this.setting.habits.setUps) {
      const before = code.startsWith('@') && decorators ? whole : action;
      const isShared = this.experiment.origin.host.given.some((name) => code.startsWith(name));
      const [isAssignment, isInHook] = [
        /^[\w$@.]+ = /.test(code),
        node.above(({ text: around }) => HOOK.test(around)) !== undefined,
      ];
      // What a hook sets, it sets again for the next test. Anything else would stay.
      if (isShared && isAssignment && !isInHook) continue;
      const isState = isShared && (isAssignment || /\.mock[RI]/.test(code));
      const isRelevant = wordsIn(code).some((word) => this.clueWords.has(word));
      if (!before || !(isRelevant || isState) || whole.text.includes(code) || !this.canRead(code, before)) continue;
      const indent = indentOfNode(before);
      const adding = (splices: Splice[]): Splice[] => [
        inserting(before.start, `${hanging(rewritten(node, splices), indent)}\n${indent}`),
      ];
      const from = this.found.length;
      if (isState && !targets.has(targetOf(code))) this.vary(node, []);
      targets.add(targetOf(code));
      for (const change of this.found.slice(from))
        Object.assign(change, { splices: adding(change.splices), cost: change.cost + 0.3 });
      this.add(adding([]), `after ${describing(code)}`, 3.4, code);
    }
  }

  /** Code from another test may name one of that test's own variables, or wait where this one cannot. */
  private canRead(code: string, at: SyntaxNode): boolean {
    if (AWAITS.test(code) && !at.above(this.setting.language.shape.isFunction)?.text.startsWith('async')) return false;
    const { test, origin } = this.experiment;
    const names = code.replace(/(["'`])(?:\\.|(?!\1).)*\1|\.\w+|\w+(?=[:=](?!=))/g, ' ').match(/[A-Za-z_$][\w$]*/g) ?? [];
    const isOwn = at.sourceText === test.whole.sourceText;
    const scope = isOwn ? (test.steps.findLast(({ node }) => node.end <= at.start)?.scope ?? []) : [];
    const given = isOwn && at.start < test.body.start ? [] : origin.host.given;
    return names.every((name) => scope.includes(name) || given.includes(name) || !this.setting.habits.locals.has(name));
  }
}

/** What a statement assigns to, or calls. */
const targetOf = (code: string): string => /^[\w$@.]*/.exec(code)?.[0] ?? '';

/** Cheapest first. */
export function changesTo(experiment: Experiment, setting: Setting): Change[] {
  return new Changes(experiment, setting).all();
}
