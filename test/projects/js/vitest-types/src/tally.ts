enum Mode { Off = 0, On = 1 }
type Key = 'a' | 'b';
declare const marker: 'unused';
const seal = Object.seal as unknown as (target: object) => void;

@seal
export class Tally {
  counts = Object.create(null) satisfies Partial<Record<Key, 1 | 2>>;

  bump(key: Key, a: number, b: number | undefined, c: Mode): number {
    this.counts[key]!++;
    return a + b! * c;
  }
}
