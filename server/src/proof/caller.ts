/** Makes up calls of one target: those that the tests make, new ones from its signature, and variations on either. */
import type { Member, Parameter, Shape, Target } from '../languages/proving.ts';
import { unique } from '../support/collections.ts';
import type { Call, CallStep, Value } from '../verdict/values.ts';
import type { Random } from './random.ts';
import { Readability } from './readability.ts';
import { type Focus, isUsable, type SeedIndex, type WrittenCall } from './seeds.ts';
import { fits, Variations } from './variation.ts';

const MOST_STEPS = 4;
const MOST_SEEDS = 150;
const SHAPE_OF: Partial<Record<Value['t'], Shape>> = {
  string: { kind: 'string' },
  bytes: { kind: 'bytes' },
  int: { kind: 'number' },
  float: { kind: 'number' },
  boolean: { kind: 'boolean' },
  null: { kind: 'null' },
  list: { kind: 'list', of: { kind: 'any' } },
  record: { kind: 'record', fields: [] },
};

export class Caller {
  readonly target: Target;
  readonly readability: Readability;
  private readonly random: Random;
  private readonly variations: Variations;
  private readonly written: WrittenCall[];
  /** The target, then its members, with undeclared types narrowed to what the tests pass. */
  private readonly members: Member[];

  constructor(
    target: Target,
    private readonly seedIndex: SeedIndex,
    random: Random,
    private readonly isRun: (member: string) => boolean,
  ) {
    const seeds = seedIndex.seedsFor(target);
    this.target = target;
    this.random = random;
    this.variations = new Variations(random, seeds);
    this.readability = new Readability(seeds);
    this.written = seedIndex.calls.get(target.name) ?? [];
    this.members = [target, ...target.members]
      .map((member) => ({
        ...member,
        parameters: member.parameters?.map((parameter, index) =>
          narrow(
            parameter,
            (seedIndex.calls.get(member.name) ?? []).map((call) => given(call, parameter, index)),
          ),
        ),
      }))
      .filter((member, index) => index === 0 || !this.takesObjects(member));
  }

  /** False if a parameter's type says nothing, and what it gets is no literal, such as a connection, or comes only from other code. */
  get isCallable(): boolean {
    const isRunOnlyFromInside = this.target.isInternal === true && this.written.length === 0 && this.isRun(this.target.name);
    return this.members[0] !== undefined && !this.takesObjects(this.members[0]) && !isRunOnlyFromInside;
  }

  seeds(): Call[] {
    const [head = this.target] = this.members;
    const asWritten = this.written.map((call) => this.step(head, (parameter, index) => given(call, parameter, index)));
    const [first] = head.parameters ?? [];
    const bare = (this.members.length > 1 ? this.members.slice(1) : []).map((member) => ({
      file: this.target.file,
      steps: [this.step(head, () => undefined), this.step(member, () => undefined)],
    }));
    const fromTables = first
      ? this.variations.known(first.shape).near.map((value) => this.step(head, (_, index) => (index === 0 ? value : undefined)))
      : [];
    return [
      ...bare,
      ...[this.step(head, () => undefined), ...asWritten, ...fromTables]
        .slice(0, MOST_SEEDS)
        .map((step) => this.completed([step])),
    ];
  }

  invent(focus: Focus | undefined): Call {
    this.variations.focus = focus;
    return this.completed([this.step(this.members[0] ?? this.target)]);
  }

  vary(call: Call, focus: Focus | undefined): Call {
    this.variations.focus = focus;
    const { random } = this;
    const at = random.below(call.steps.length);
    const step = call.steps[at];
    const parameters = this.memberAt(call, at)?.parameters ?? [];
    // The first argument that is left out may be added, but none after it unless it goes by name.
    const index =
      random.pick([...parameters.keys()].filter((n) => parameters[n]?.keyword || !step?.args?.slice(0, n).includes(null))) ?? 0;
    const [parameter, old] = [parameters[index], step?.args?.[index]];
    if (this.members.length > 1 && (!parameter || random.oneIn(3))) {
      return this.completed(
        call.steps
          .slice(0, 1 + random.below(Math.min(call.steps.length, MOST_STEPS - 1)))
          .filter((each, n) => n === 0 || each.args),
        true,
      );
    }
    if (!step?.args || !parameter) return call;
    const value =
      old && parameter.optional && random.oneIn(6)
        ? null
        : old
          ? this.variations.vary(old, parameter.shape)
          : this.variations.make(parameter.shape);
    return { ...call, steps: call.steps.with(at, { ...step, args: step.args.with(index, value) }) };
  }

  simpler(call: Call): Call[] {
    const shorter = call.steps.slice(1, -1).map((_, at) => ({ ...call, steps: call.steps.toSpliced(at + 1, 1) }));
    const plainer = call.steps.flatMap((step, at) =>
      (step.args ?? []).flatMap((value, index) =>
        (value ? [null, ...this.readability.simpler(value)] : []).map((each) => ({
          ...call,
          steps: call.steps.with(at, { ...step, args: step.args?.with(index, each) }),
        })),
      ),
    );
    return [...shorter, ...plainer];
  }

  /** Within the declared types, and printable. Of code that the tests run, nothing is made up for a parameter of unknown kind. */
  allows(call: Call): boolean {
    return call.steps.every(({ args = [] }, at) =>
      (this.memberAt(call, at)?.parameters ?? []).every(({ shape, optional, keyword }, index) => {
        const value = args[index];
        const leavesGap = !keyword && args.slice(0, index).includes(null);
        if (value && optional && shape.kind === 'any' && this.isRun(this.memberAt(call, at)?.name ?? '')) return false;
        return value ? fits(value, shape) && isUsable(value) && !leavesGap : optional;
      }),
    );
  }

  /** A type that Corral could only guess at may not pass the project's type check. */
  costOf(call: Call): number {
    const guesses = call.steps.flatMap(({ args = [] }, at) =>
      (this.memberAt(call, at)?.parameters ?? []).filter(({ shape }, index) => shape.loose && args[index]),
    );
    return this.readability.costOfCall(call) + 3 * guesses.length;
  }

  private takesObjects({ name, parameters = [] }: Member): boolean {
    const calls = this.seedIndex.calls.get(name) ?? [];
    const isUnknown = (parameter: Parameter, index: number): boolean =>
      calls.length > 0 ? calls.every((call) => argumentFor(call, parameter, index)?.isObject) : this.isRun(name);
    return parameters.some(
      (parameter, index) => !parameter.optional && parameter.shape.kind === 'any' && isUnknown(parameter, index),
    );
  }

  private memberAt({ steps }: Call, at: number): Member | undefined {
    return at === 0 ? this.members[0] : this.members.slice(1).find(({ name }) => name === steps[at]?.name);
  }

  private step(member: Member, known?: (parameter: Parameter, index: number) => Value | undefined): CallStep {
    const { name, parameters } = member;
    const args = parameters?.map((parameter, index) => {
      const value = known?.(parameter, index);
      if (value && fits(value, parameter.shape)) return value;
      return parameter.optional && (known || !this.random.oneIn(4)) ? null : this.variations.make(parameter.shape);
    });
    const names = parameters?.map((each) => (each.keyword ? '*' : '') + each.name);
    return member === this.members[0]
      ? { name: this.target.exported ?? name, args, names, constructs: this.target.constructs }
      : { name, args, names };
  }

  /** An object is worth building only for what can then be asked of it. */
  private completed(steps: CallStep[], extend = this.members.length > 1 && !this.random.oneIn(8)): Call {
    const member = extend ? this.random.pick(this.members.slice(1)) : undefined;
    return { file: this.target.file, steps: member ? [...steps, this.step(member)] : steps };
  }
}

function argumentFor({ args }: WrittenCall, { name }: Parameter, index: number): WrittenCall['args'][number] | undefined {
  return args.find(({ keyword }) => keyword === name) ?? args.filter(({ keyword }) => keyword === undefined)[index];
}

function given(call: WrittenCall, parameter: Parameter, index: number): Value | undefined {
  return argumentFor(call, parameter, index)?.value;
}

function narrow(parameter: Parameter, seen: (Value | undefined)[]): Parameter {
  const of = unique(seen.flatMap((value) => (value && SHAPE_OF[value.t]) ?? []));
  return parameter.shape.kind === 'any' && of.length > 0
    ? { ...parameter, shape: { kind: 'union', of, loose: parameter.shape.loose } }
    : parameter;
}
