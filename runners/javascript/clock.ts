/** A clock that can jump ahead: every timer of the process comes due sooner, and every reading of the time moves on. */
import { performance } from 'node:perf_hooks';
import timers from 'node:timers';

const { setTimeout, clearTimeout } = timers;

/** Node's own fields. A timer is due `_idleTimeout` milliseconds after `_idleStart`. */
interface Timer {
  _idleStart: number;
  _idleTimeout: number;
  refresh(): unknown;
}

/** A global object. A framework's sandbox has its own, with its own `Date`. */
interface Realm {
  Date: DateConstructor;
}

/** The time on the clock of Node's timers. */
function timerTime(): number {
  const marker = setTimeout(() => undefined, 1);
  const { _idleStart } = marker as unknown as Timer;
  clearTimeout(marker);
  return _idleStart;
}

/** A proxy prints as native code, and keeps the function's other properties. */
function shift<Reading>(owner: object, name: string, shifted: (reading: Reading) => Reading): void {
  const apply = (target: () => Reading, receiver: unknown): Reading => shifted(Reflect.apply(target, receiver, []));
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name) as () => Reading, { apply }));
}

export class Clock {
  /** How far `Date` is ahead. It is put back for each request, so that it stays near the time of files and servers. */
  private dateAheadMs = 0;
  /** How far the clocks are ahead that may never go back. */
  private monotonicAheadMs = 0;
  private readonly pending = new Set<Timer>();
  /** The true length of each timer that a jump has shortened. */
  private readonly lengths = new WeakMap<Timer, number>();
  private realms: { realm: WeakRef<Realm>; RealDate: WeakRef<DateConstructor> }[] = [];
  private readonly undoings: (() => void)[] = [];

  constructor() {
    this.followTimers();
    this.addRealm(globalThis);
    shift<number>(Object.getPrototypeOf(performance) as object, 'now', (ms) => ms + this.monotonicAheadMs);
    shift<bigint>(process.hrtime, 'bigint', (ns) => ns + BigInt(this.monotonicAheadMs) * 1_000_000n);
    process.hrtime = new Proxy(process.hrtime, {
      apply: (hrtime, _receiver, [[seconds, nanoseconds] = [0, 0]]: [[number, number]?]) => {
        const ns = hrtime.bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
        return [Number(ns / 1_000_000_000n), Number(ns % 1_000_000_000n)];
      },
    });
  }

  addRealm(realm: Realm): void {
    shift<number>(realm.Date, 'now', (ms) => ms + this.dateAheadMs);
    this.realms = this.realms.filter((each) => each.realm.deref());
    this.realms.push({ realm: new WeakRef(realm), RealDate: new WeakRef(realm.Date) });
  }

  /** Infinity if no timer is pending. */
  nextTimerInMs(): number {
    let next = Infinity;
    for (const { _idleStart, _idleTimeout } of this.pending) next = Math.min(next, _idleStart + _idleTimeout);
    return next - timerTime();
  }

  /** Makes every pending timer due. */
  jumpPastAll(): void {
    const last = [...this.pending].reduce((found, { _idleStart, _idleTimeout }) => Math.max(found, _idleStart + _idleTimeout), 0);
    this.jump(Math.max(0, last - timerTime()));
  }

  /** Timers that were due within that time fire at once, in any order. */
  jump(ms: number): void {
    const now = timerTime();
    for (const timer of [...this.pending]) {
      const length = this.lengths.get(timer) ?? timer._idleTimeout;
      this.lengths.delete(timer);
      timer._idleTimeout = Math.max(1, timer._idleStart + timer._idleTimeout - now - ms);
      timer.refresh();
      this.lengths.set(timer, length);
    }
    this.dateAheadMs += ms;
    this.monotonicAheadMs += ms;
    this.shiftNewDates();
  }

  putDateBack(): void {
    this.dateAheadMs = 0;
    for (const undo of this.undoings.splice(0)) undo();
  }

  /** Node lists its timers nowhere. But it sets `_destroyed` to false whenever it starts one, and to true when that is over. */
  private followTimers(): void {
    const { pending, lengths } = this;
    const sample = setTimeout(() => undefined, 1);
    clearTimeout(sample);
    const prototype = Object.getPrototypeOf(sample) as Timer;
    Object.defineProperty(prototype, '_destroyed', {
      configurable: true,
      get(this: Timer): boolean {
        return !pending.has(this);
      },
      set(this: Timer, isOver: boolean) {
        if (isOver) pending.delete(this);
        else pending.add(this);
      },
    });
    const { refresh } = prototype;
    prototype.refresh = function (this: Timer): unknown {
      this._idleTimeout = lengths.get(this) ?? this._idleTimeout;
      lengths.delete(this);
      return refresh.call(this);
    };
  }

  /** `new Date()` does not ask `Date.now`, so the class itself is replaced, unless the test has put a fake there. */
  private shiftNewDates(): void {
    for (const each of this.realms) {
      const realm = each.realm.deref();
      const RealDate = each.RealDate.deref();
      if (!realm || !RealDate || realm.Date !== RealDate) continue;
      const ShiftedDate = new Proxy(RealDate, {
        construct: (target, args, subclass) =>
          Reflect.construct(target, args.length > 0 ? args : [target.now()], subclass) as Date,
      });
      realm.Date = ShiftedDate;
      RealDate.prototype.constructor = ShiftedDate;
      this.undoings.push(() => {
        if (realm.Date === ShiftedDate) realm.Date = RealDate;
        RealDate.prototype.constructor = RealDate;
      });
    }
  }
}

const KEY = Symbol.for('corral.clock');

/** One clock serves a process, whichever bundle asks for it. Bun's timers are not Node's, so it has none. */
export function clockOfProcess(): Clock | undefined {
  const holder = globalThis as { [KEY]?: Clock };
  if (!holder[KEY] && !('Bun' in globalThis)) Object.defineProperty(holder, KEY, { value: new Clock() });
  return holder[KEY];
}
