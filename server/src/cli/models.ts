/** The flags that seat models, and the offer to pull one that is missing. */
import { type Command, Option } from 'commander';
import { createLogUpdate } from 'log-update';
import { quote } from '../jail/quote.ts';
import { MissingModel } from '../models/model.ts';
import { writersOnOffer } from '../models/offers.ts';
import { Router } from '../models/router.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { count, printable } from '../report/wording.ts';
import { percent } from '../verdict/grading.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { agrees } from './terminal.ts';

export type ModelFlags = Pick<UserSettings, 'models' | 'mutantModel' | 'writerModel' | 'criticModel'>;

export function withModelFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--models <mode>', 'choose the models from those in your local Ollama (default: off)').choices(['auto', 'off']),
    )
    .option('--mutant-model <model>', 'the model that plants faults, or auto or off')
    .option('--writer-model <model>', 'the model that writes tests, or auto or off')
    .option('--critic-model <model>', 'the model that reads the tests, or auto or off');
}

/** `--models off` empties every seat that no flag names, whatever the user's settings say of it. */
export function modelSettingsFrom({ models, mutantModel, writerModel, criticModel }: ModelFlags): ModelFlags {
  const others = models === 'off' ? models : undefined;
  return { models, mutantModel: mutantModel ?? others, writerModel: writerModel ?? others, criticModel: criticModel ?? others };
}

/** Where gaps have no proof and no writer is seated: the one command that would use a model which the user has. */
export async function suggestWriter(
  verdict: Verdict,
  settings: UserSettings,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const unproven = (verdict.gaps ?? []).filter(({ proofs }) => proofs.length === 0);
  if (
    unproven.length === 0 ||
    (verdict.killRate === null && !verdict.partial) ||
    verdict.producedBy['test-writer'] ||
    verdict.run.jail === 'none'
  )
    return undefined;
  const [offer] = await writersOnOffer(new Router(settings, process.env, signal));
  if (!offer) return undefined;
  const destination = offer.isLocal ? '' : ' That sends the source and its tests to the model.';
  return [
    `${offer.title} could write tests for the ${count(unproven.length, 'gap')} with no proof.${destination}`,
    `  corral prove --writer-model ${quote(offer.name)}`,
  ];
}

/** Runs the work, and again after each missing model that the user agrees to pull. */
export async function offeringToPull<Value>(work: () => Promise<Value>, always: boolean, signal: AbortSignal): Promise<Value> {
  for (const pulled = new Set<string>(); ;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof MissingModel) || pulled.has(error.model)) throw error;
      if (!always && !(await agrees(`Ollama has no model named ${error.model}. Pull it now?`, signal))) throw error;
      pulled.add(error.model);
      const redraw = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
      let last = '';
      await new Router(userSettings({}), process.env, signal).pull(error.model, (status, share) => {
        const shown = share === undefined ? '' : ` ${percent(redraw ? share : Math.floor(share * 10) / 10)}`;
        const line = printable(`${error.model}: ${status}${shown}`);
        if (line !== last) (redraw ?? console.error)((last = line));
      });
      redraw?.done();
    }
  }
}
