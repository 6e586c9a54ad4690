/** Forms and settles batches of survivors. How a batch is run is the caller's business, so all of this is pure. */
import { halves } from '../support/collections.ts';

/** Runs the members together. Gives those that were seen to act, or undefined if anything failed. */
export type RunTogether<Member> = (members: Member[]) => Promise<Member[] | undefined>;

/**
 * Parts the members into as few batches as it can find that pass a rehearsal. One that passes none is a batch by itself.
 * Each batch comes as soon as it is formed, so that another worker can run it meanwhile.
 */
export async function* formBatches<Member>(members: Member[], rehearse: RunTogether<Member>): AsyncGenerator<Member[]> {
  for (let left = members; left.length > 0;) {
    let batch: Member[] = [];
    // A member that did not act had no part in the run, so leaving it out changes nothing.
    const add = async (more: Member[]): Promise<void> => {
      const acted = await rehearse([...batch, ...more]);
      if (acted) batch = acted;
      else if (more.length > 1) for (const half of halves(more)) await add(half);
    };
    if (left.length > 1) await add(left);
    if (batch.length === 0) return yield* left.map((member) => [member]);
    yield batch;
    const taken = new Set(batch);
    left = left.filter((member) => !taken.has(member));
  }
}

/** Runs a batch until each member has acted in one that passed. Returns those that fail, or do not act, even by themselves. */
export async function settleBatch<Member>(batch: Member[], run: RunTogether<Member>): Promise<Member[]> {
  const acted = new Set(await run(batch));
  const left = batch.filter((member) => !acted.has(member));
  if (left.length === 0 || batch.length === 1) return left;
  const parts = acted.size > 0 ? dealtOut(left) : halves(left);
  return (await Promise.all(parts.map((part) => settleBatch(part, run)))).flat();
}

/** Every other member goes to each of two batches, which can run side by side. A mutant that keeps another from running is usually next to it in the code. */
function dealtOut<Member>(members: Member[]): Member[][] {
  return [0, 1].map((hand) => members.filter((_, index) => index % 2 === hand)).filter((batch) => batch.length > 0);
}
