/** Grows a proof from a test whose set-up someone else wrote, or measures how it falls short. */
import { removing, rewritten } from '../../languages/editing.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { Refusal, refusalIn } from '../../verdict/refusal.ts';
import { draftContextOf } from '../context.ts';
import { type Draft, settingFor } from '../drafts.ts';
import type { Experiment } from './experiment.ts';
import { type Ground, Growth } from './grow.ts';
import { INFECTS, nearnessTo, REACHES } from './steering.ts';

export interface Shortfall {
  kind: 'failed' | 'unreached' | 'uninfected' | 'unseen';
  output?: string | undefined;
}

/** For code that no test comes near: the shortest test of the file where its own would go. */
async function neighboursOf({ file, function: name }: Mutant, { context, designs }: Ground): Promise<Experiment[]> {
  const { model, isNew } = settingFor({ file, name: /\w+/.exec(name ?? file)?.[0] ?? '' }, draftContextOf(context));
  const origins = model && !isNew ? await designs.origins.in(model) : [];
  const [origin] = origins.filter(({ host }) => !host.table).sort((a, b) => a.host.steps.length - b.host.steps.length);
  const copy = origin && (await designs.make(rewritten(origin.host.whole), { origin, kind: 'host', phrases: [], cost: 0 }));
  return copy ? [copy] : [];
}

/** The nearest test, with one row in place of any table, and without the assertions that do nothing else. */
export async function exampleFor(mutants: Mutant[], ground: Ground): Promise<{ from: Experiment; text: string } | undefined> {
  const nearest = await ground.designs.asTheyStand([...ground.surroundings].filter(([mutant]) => mutants.includes(mutant)));
  const standing = nearest.length > 0 || !mutants[0] ? nearest : await neighboursOf(mutants[0], ground);
  const own = standing.filter(({ origin }) => origin === standing[0]?.origin);
  const from = own.find(({ kind }) => kind === 'copy') ?? own.find(({ kind }) => kind === 'row') ?? own[0];
  const idle = from?.test.steps.filter(
    ({ assertion, acts, node }, index) => index > 0 && assertion && !acts && node.parent === from.test.steps[0]?.node.parent,
  );
  return (
    from && {
      from,
      text: rewritten(
        from.test.whole,
        idle?.map(({ node }) => removing(node)),
      ),
    }
  );
}

/** If the test runs and shows nothing, it is varied as any host is. */
export async function growFrom(given: Experiment, mutants: Mutant[], ground: Ground): Promise<Draft[] | Shortfall> {
  const growth = new Growth(ground, [given]);
  const begun = await growth.begin(mutants).catch(refusalIn);
  if (begun instanceof Refusal) return { kind: 'failed', output: begun.reason.output };
  const [traced] = growth.history.traced;
  const output = growth.complaints.get(given) ?? traced?.results.find(({ message }) => message)?.message;
  if (!traced || traced.sightings.crashed) return { kind: 'failed', output };
  const nearness = Math.max(...mutants.map((mutant) => nearnessTo(mutant, ground.context.trial.board)(traced)));
  if (traced.passed || nearness >= REACHES) await growth.goOn(mutants).catch(refusalIn);
  const drafts = await growth.draftsFor(mutants);
  if (drafts.length > 0) return drafts;
  if (!traced.passed) return { kind: 'failed', output };
  return { kind: nearness < REACHES ? 'unreached' : nearness < INFECTS ? 'uninfected' : 'unseen' };
}
