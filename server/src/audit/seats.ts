/** The models of one audit. Their work runs beside the trials, and each result is used only once execution has judged it. */
import { goalFor, type Proposal, proposeFaults } from '../models/generator.ts';
import { Router } from '../models/router.ts';
import { Seat } from '../models/seat.ts';
import { fillSeats } from '../models/seating.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import type { Project } from '../project/project.ts';
import { Secrets } from '../project/secrets.ts';
import type { UserSettings } from '../project/user.ts';
import { sum, unique } from '../support/collections.ts';
import { type SeatName, SEATS } from '../verdict/seats.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';
import type { SeatRequest } from './request.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;
const DEFAULT_BUDGET = 50;

export class Seats {
  readonly filled: Partial<Record<SeatName, Seat>> = {};
  private readonly notes: Reason[] = [];
  private readonly left = new Map<SeatName, number>();
  private readonly passedOver = new Map<SeatName, number>();
  private readonly stop = new AbortController();
  private readonly router: Router;
  private readonly goal: string | undefined;

  private constructor(router: Router, goal: string | undefined) {
    this.router = router;
    this.goal = goal;
  }

  static async open(
    request: SeatRequest,
    settings: UserSettings,
    languages: string[],
    secrets: Secrets,
    cancel?: AbortSignal,
  ): Promise<Seats> {
    const opened = new Seats(new Router(settings, { ...process.env, ...request.keys }, cancel, request.lender), request.goal);
    const { seats, notes } = await fillSeats(settings, opened.router, languages);
    opened.notes.push(...notes.map((message) => ({ code: 'seat-empty', message })));
    const signal = AbortSignal.any([opened.stop.signal, ...(cancel ? [cancel] : [])]);
    const opposites = { 'mutant-generator': undefined, 'test-writer': seats['test-critic'], 'test-critic': seats['test-writer'] };
    for (const name of SEATS) {
      const terms = {
        signal,
        secrets,
        timeoutMs: 1000 * (settings.modelTimeout ?? DEFAULT_TIMEOUT_SECONDS),
        // Faults decide the grade, so they are the same every time.
        reusesReplies: request.cache !== false || name === 'mutant-generator',
        opposite: opposites[name]?.model,
      };
      if (seats[name]) opened.filled[name] = new Seat(name, seats[name], terms);
      opened.left.set(name, settings.modelBudget ?? DEFAULT_BUDGET);
    }
    request.consent?.(Object.values(opened.filled).filter(({ model }) => !model.isLocal));
    return opened;
  }

  /** Whether no seat is filled, and none was wanted. */
  get isIdle(): boolean {
    return Object.keys(this.filled).length + this.notes.length === 0;
  }

  /** Those of the items that the seat's budget still allows. */
  take<Item>(seat: SeatName, items: Item[]): Item[] {
    const taken = items.slice(0, this.left.get(seat));
    this.left.set(seat, (this.left.get(seat) ?? 0) - taken.length);
    this.passedOver.set(seat, (this.passedOver.get(seat) ?? 0) + items.length - taken.length);
    return taken;
  }

  /** Starts the generator on every function. Returns a way to wait for the faults of some files. */
  startGenerating(files: PlantedFile[], { config }: Project): (wanted: PlantedFile[]) => Promise<Proposal[]> {
    const seat = this.filled['mutant-generator'];
    if (!seat) return () => Promise.resolve([]);
    const targets = files.flatMap((file) =>
      file.outline.functions
        .filter(({ name }) => file.mutants.some((each) => each.function === name && each.origin === 'operator'))
        .map((target) => ({ file, target })),
    );
    const jobs = this.take(seat.name, targets).map(({ file, target }) => ({
      file,
      proposals: proposeFaults(seat, file, target, this.goal ?? goalFor(file, target, config)),
    }));
    // A job that nobody waits for, as when its tests cannot be run, ends with the audit.
    for (const { proposals } of jobs) proposals.catch(() => undefined);
    return async (wanted) =>
      (await Promise.all(jobs.filter(({ file }) => wanted.includes(file)).map(({ proposals }) => proposals))).flat();
  }

  /** Aborts whatever is still being asked. */
  close(): void {
    this.stop.abort();
  }

  async account(): Promise<{ producedBy: Verdict['producedBy']; notes: Reason[] }> {
    const recordOf = (name: SeatName): Verdict['producedBy'][SeatName] => this.filled[name]?.record() ?? null;
    const seats = Object.values(this.filled);
    const note = (code: string, messages: (string | undefined)[]): Reason[] =>
      unique(messages).flatMap((message) => (message ? { code, message } : []));
    const failed = seats.map((seat) => {
      const { failures = [] } = seat.record();
      return (
        failures[0] &&
        `The ${seat.name} gave nothing for ${failures.length} of its items, such as ${failures[0].item}: ${failures[0].problem}.`
      );
    });
    const passedOver = [...this.passedOver].filter(([, number]) => number > 0);
    const overBudget = `The ${passedOver.map(([seat]) => seat).join(' and the ')} reached the limit of modelBudget, with ${sum(passedOver.map(([, number]) => number))} questions still to ask. Raise it, or audit less at a time.`;
    return {
      producedBy: {
        'mutant-generator': recordOf('mutant-generator'),
        'test-writer': recordOf('test-writer'),
        'test-critic': recordOf('test-critic'),
      },
      notes: [
        ...this.notes,
        ...note('model-failed', failed),
        ...note('model-budget', [passedOver.length > 0 ? overBudget : undefined]),
        ...note(
          'model-on-cpu',
          seats.map(({ model }) => model.remark?.()),
        ),
        ...note('host-down', await this.router.complaints()),
      ],
    };
  }
}
