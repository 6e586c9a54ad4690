/** Carries out runs on a rung: it knows what its runner has loaded, and puts the project's files and data back before each run. */
import type { Checkpoint } from '../jail/checkpoint.ts';
import type { Jail } from '../jail/jail.ts';
import type { Call } from '../verdict/values.ts';
import { BASELINE_DEADLINE_MS } from './limits.ts';
import { type LaunchIn, RunnerProcess, takeSightings } from './process.ts';
import {
  type Abilities,
  type RunRequest,
  failuresIn,
  type LoadRequest,
  type Ready,
  type Reply,
  type Request,
  type Selection,
} from './protocol.ts';

/** Reloading leaks and a mutant may hoard, so a runner that has grown past this is replaced. */
const MAX_RUNNER_MEMORY = 2 ** 30;

/** `warm` uses what is loaded, `reload` loads the code with the mutants on, and `clean` takes a process that has run nothing. */
export type Rung = 'warm' | 'reload' | 'clean';

type Manner = Pick<
  RunRequest,
  | 'bail'
  | 'bailOn'
  | 'jumps'
  | 'hangsAfterMs'
  | 'timedAfterSteps'
  | 'patienceMs'
  | 'subtests'
  | 'compares'
  | 'imports'
  | 'fixtures'
>;

export interface Order extends Selection, Manner {
  group: string;
  rung: Rung;
  mutants: number[];
  /** On the clean rung: none of the mutants acts as the code loads, so a pristine fork will do. */
  actsAfterLoad?: boolean | undefined;
  /** On the clean rung every run goes to the end. */
  toTheEnd?: boolean;
  trace: boolean;
  stepLimit: number;
  deadlineMs: { load: number; tests: number };
}

export interface CallOrder extends Omit<Order, 'bail' | keyof Selection> {
  calls: Call[];
}

export interface Report extends Reply {
  /** In a trace: what loading reached, if this run had to load. */
  atLoad: number[] | undefined;
  uninfectedAtLoad: number[];
  /** In a trace: what was reached as a restarting runner ended. */
  atEnd: number[];
  ms: { load: number; tests: number };
  /** On the clean rung: how many files the run left behind. */
  leftovers: number;
}

/** An order for tests whose cost is not yet known: traced, to the last one, and with no limit to speak of. */
export function unhurried(group: string, order: Partial<Order>): Order {
  const deadlineMs = { load: BASELINE_DEADLINE_MS, tests: BASELINE_DEADLINE_MS };
  return {
    group,
    rung: 'clean',
    mutants: [],
    actsAfterLoad: true,
    skip: [],
    bail: false,
    trace: true,
    stepLimit: 0,
    deadlineMs,
    ...order,
  };
}

type Work = Exclude<Request, { kind: 'end' | 'sweep' | 'load' }>;

export class Worker {
  /** The group that it ran last, and those that its runner may still hold. */
  group: string | undefined;
  readonly visited = new Set<string>();
  private main: RunnerProcess;
  private knownAbilities: Abilities | undefined;
  /** For clean runs, where those take a process of their own. */
  private spare: RunnerProcess | undefined;
  /** How each group was last loaded, and the mutants that acted as it was. */
  private readonly loads = new Map<string, { key: string; acted: number[] }>();
  private files: { atStart: Checkpoint; afterLoad?: Checkpoint; loadWroteData?: boolean } | undefined;

  /** `caches` matches the files that the framework keeps for itself. */
  constructor(
    private readonly jail: Jail,
    private launchIn: LaunchIn,
    private readonly caches: RegExp | undefined,
  ) {
    this.main = new RunnerProcess(jail, launchIn);
  }

  get asked(): RunnerProcess['asked'] {
    return this.main.asked ?? this.spare?.asked;
  }

  ready(): Promise<Ready> {
    return this.main.ready();
  }

  async run(order: Order): Promise<Report> {
    const { restarts } = await this.abilities();
    if (order.rung === 'clean' && restarts) return (await this.runClean([order]))[0] as Report;
    const report = await this.jail.inTurn(() =>
      this.perform(loadFor(order, 'tests'), runFor(order), order.rung, order.actsAfterLoad),
    );
    return order.rung === 'clean' ? { ...report, leftovers: this.files?.atStart.countChanges() ?? 0 } : report;
  }

  /** Several groups on the clean rung, up to the first that fails. A runner that restarts runs them in one process. */
  async runClean(orders: Order[]): Promise<Report[]> {
    if ((await this.abilities()).restarts) return this.jail.inTurn(() => this.runInNewProcess(orders));
    const reports: Report[] = [];
    for (const order of orders) if (reports.every((report) => !cutsShort(report, order))) reports.push(await this.run(order));
    return reports;
  }

  /** A run on the warm or the reload rung, with what its watched tests reported. */
  async observe(order: Order): Promise<Report & { sightings: string }> {
    return { ...(await this.run(order)), sightings: takeSightings(this.main.cell) };
  }

  call({ calls, ...order }: CallOrder): Promise<Report> {
    const { group, mutants, stepLimit, trace, deadlineMs, rung } = order;
    const request = { kind: 'call', group, mutants, stepLimit, trace, calls, deadlineMs: deadlineMs.tests } as const;
    return this.perform(loadFor({ ...order, skip: [] }, 'calls'), request, rung);
  }

  /** Starts the process for a clean run ahead of need, where that takes one. */
  async prepareCleanRun(): Promise<void> {
    if ((await this.abilities()).restarts) (this.spare ??= new RunnerProcess(this.jail, this.launchIn)).startAhead();
  }

  /** The group's next warm run loads it again. */
  forgetLoad(group: string): void {
    this.loads.delete(group);
  }

  async restart(): Promise<void> {
    this.files = this.group = undefined;
    this.loads.clear();
    this.visited.clear();
    await this.main.stop();
  }

  /** Replaces each process that has run anything, ahead of the next audit. */
  async rest(): Promise<void> {
    await this.restart();
    this.main.startAhead();
  }

  async renew(launchIn: LaunchIn): Promise<void> {
    this.launchIn = launchIn;
    await Promise.all([this.main.renew(launchIn), this.spare?.renew(launchIn)]);
  }

  async release(): Promise<void> {
    await Promise.all([this.main.release(), this.spare?.release()]);
  }

  private async runInNewProcess(orders: Order[]): Promise<Report[]> {
    const spare = (this.spare ??= this.main.isUsed ? new RunnerProcess(this.jail, this.launchIn) : this.takeMain());
    await spare.ready();
    const reports: Report[] = [];
    for (const order of orders) {
      const loaded = await timed(() => spare.ask({ ...loadFor(order, 'tests'), anew: true }));
      const report = joined(loaded, cutsShort(loaded.reply, order) ? undefined : await timed(() => spare.ask(runFor(order))));
      reports.push(report);
      if (cutsShort(report, order)) break;
    }
    const [last, order] = [reports.at(-1), orders.at(-1)];
    if (last && order && failuresIn(last).length === 0) {
      const { mutants, trace, deadlineMs } = order;
      const { stray, reached } = await spare.end({ kind: 'end', mutants, trace }, deadlineMs.tests);
      Object.assign(last, { stray: last.stray ?? stray, atEnd: reached });
    }
    await spare.stop();
    return reports;
  }

  /** A main process that has run nothing is as good as a new one. Another starts only if it is needed. */
  private takeMain(): RunnerProcess {
    const unused = this.main;
    this.main = new RunnerProcess(this.jail, this.launchIn);
    return unused;
  }

  private async abilities(): Promise<Abilities> {
    return (this.knownAbilities ??= (await this.ready()).abilities);
  }

  private async perform(load: LoadRequest, work: Work, rung: Rung, actsAfterLoad = rung === 'warm'): Promise<Report> {
    const { state } = await this.abilities();
    const isPlain = rung === 'warm' || (state === 'forked' && actsAfterLoad);
    const wanted = { ...load, mutants: isPlain ? [] : load.mutants, anew: state === 'shared' && rung === 'clean' };
    const key = JSON.stringify([wanted.mutants, wanted.purpose, wanted.files]);
    const isHeld = this.loads.get(load.group)?.key === key && (state === 'forked' || rung === 'warm');

    const isReady = isHeld && (await this.putBack('afterLoad', rung === 'warm'));
    let ran = isReady ? await timed(() => this.main.ask(work)) : undefined;
    let loaded: Timed | undefined;
    if (!ran || ran.reply.unloaded) {
      // Files that a load made go with it, so nothing that is loaded can be used without them.
      const needsItsFiles =
        this.files?.loadWroteData === true || (this.files?.afterLoad?.differsFrom(this.files.atStart) ?? false);
      if (needsItsFiles) this.loads.clear();
      if (!(await this.putBack('atStart'))) await this.restart();
      await this.ready();
      if (!this.files) await this.main.askServices({ save: 'atStart', isForked: false });
      const files = (this.files ??= { atStart: this.main.cell.checkpoint(this.caches) });
      if (state !== 'new') {
        loaded = await timed(() => this.main.ask({ ...wanted, anew: wanted.anew || needsItsFiles }));
        if (failuresIn(loaded.reply).length > 0) this.loads.delete(load.group);
        else this.loads.set(load.group, { key, acted: loaded.reply.acted });
        files.afterLoad = this.main.cell.checkpoint(this.caches);
        files.loadWroteData = (await this.main.askServices({ save: 'afterLoad', isForked: state === 'forked' })) !== 'same';
      }
      const isOver = loaded && cutsShort(loaded.reply, { bail: work.kind !== 'call' && work.bail });
      ran = isOver ? undefined : await timed(() => this.main.ask(work));
    }
    this.visited.add((this.group = load.group));
    const report = joined(loaded, ran);
    if (!loaded) report.acted.push(...(this.loads.get(load.group)?.acted ?? []));
    if (!this.main.isUsed || (report.died && state === 'shared') || report.memory > MAX_RUNNER_MEMORY) await this.restart();
    return report;
  }

  /** Whether the files and the data could be brought back to a checkpoint. */
  private async putBack(moment: 'atStart' | 'afterLoad', glance = false): Promise<boolean> {
    const checkpoint = this.files?.[moment];
    if (checkpoint && (await this.main.askServices({ restore: moment })) === 'failed') return false;
    const paths = checkpoint ? checkpoint.restore(glance) : [];
    if (!paths?.length) return paths !== undefined;
    return !(await this.main.ask({ kind: 'sweep', paths })).died && checkpoint?.countChanges() === 0;
  }
}

interface Timed {
  reply: Reply;
  ms: number;
}

async function timed(ask: () => Promise<Reply>): Promise<Timed> {
  const began = performance.now();
  return { reply: await ask(), ms: performance.now() - began };
}

function loadFor(order: Omit<Order, 'bail'>, purpose: LoadRequest['purpose']): LoadRequest {
  const { group, mutants, files, skip, trace, compares, stepLimit } = order;
  const deadlineMs = order.deadlineMs.load;
  return { kind: 'load', group, mutants, files, skip, trace, compares, stepLimit, purpose, anew: false, deadlineMs };
}

function runFor({ rung, trace, toTheEnd = false, deadlineMs, ...order }: Order): Work {
  return { ...order, kind: trace ? 'trace' : 'try', toTheEnd: toTheEnd || rung === 'clean', deadlineMs: deadlineMs.tests };
}

function cutsShort(reply: Reply, { bail }: Pick<Order, 'bail'>): boolean {
  return reply.died === true || (bail && failuresIn(reply).length > 0);
}

/** One account of a load and the run after it. At least one of them took place. */
function joined(loaded: Timed | undefined, ran: Timed | undefined): Report {
  const replies = [loaded?.reply, ran?.reply].filter((reply) => reply !== undefined);
  const all = <Item>(of: (reply: Reply) => Item[]): Item[] => replies.flatMap(of);
  const total = (of: (reply: Reply) => number): number => replies.reduce((sum, reply) => sum + of(reply), 0);
  return {
    ...(replies.at(-1) as Reply),
    tests: all(({ tests }) => tests),
    acted: all(({ acted }) => acted),
    stray: loaded?.reply.stray ?? ran?.reply.stray,
    note: loaded?.reply.note ?? ran?.reply.note,
    outside: ran?.reply.outside ?? [],
    elsewhere: all(({ elsewhere }) => elsewhere),
    readSwitches: all(({ readSwitches }) => readSwitches),
    readFiles: all(({ readFiles }) => readFiles),
    lingering: total(({ lingering }) => lingering),
    steps: total(({ steps }) => steps),
    memory: Math.max(...replies.map(({ memory }) => memory)),
    uninfected: ran?.reply.uninfected ?? [],
    atLoad: loaded?.reply.outside,
    uninfectedAtLoad: loaded?.reply.uninfected ?? [],
    atEnd: [],
    ms: { load: loaded?.ms ?? 0, tests: ran?.ms ?? 0 },
    leftovers: 0,
  };
}
