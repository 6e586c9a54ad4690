/** Fills the three seats before any work starts. A seat that cannot be filled refuses the whole audit. */
import type { UserSettings } from '../project/user.ts';
import { UsageError } from '../verdict/refusal.ts';
import { type SeatName, SEATS } from '../verdict/seats.ts';
import { type Choice, choose } from './auto.ts';
import { isSameModel, MissingModel, type Model, SeatRefusal } from './model.ts';
import { pinnedGateway, type Router } from './router.ts';
import { readScorecard } from './scorecard.ts';

const SETTINGS = { 'mutant-generator': 'mutantModel', 'test-writer': 'writerModel', 'test-critic': 'criticModel' } as const;
const OPPOSITE_SEATS: Partial<Record<SeatName, SeatName>> = { 'test-writer': 'test-critic', 'test-critic': 'test-writer' };
/** The writer picks first, since the critic may not have its model. */
const PICKING_ORDER: SeatName[] = ['test-writer', 'test-critic', 'mutant-generator'];

export interface Seating {
  seats: Partial<Record<SeatName, Choice>>;
  /** Why a seat that was wanted is empty. */
  notes: string[];
}

/** A model's name, `auto` or `off`. */
function settingOf(seat: SeatName, settings: UserSettings): string {
  const setting = settings[SETTINGS[seat]] ?? settings.models ?? 'off';
  return settings.jail === 'none' && seat !== 'test-critic' ? 'off' : setting;
}

/** The error keeps its class, and gains the seat's name. */
async function inSeat<Value>(seat: SeatName, fill: () => Promise<Value>): Promise<Value> {
  try {
    return await fill();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const message = `The ${seat} seat cannot be filled: ${error.message}`;
    throw error instanceof MissingModel ? new MissingModel(error.model, message) : new SeatRefusal(message);
  }
}

export async function fillSeats(
  settings: UserSettings,
  router: Router,
  languages: string[],
  wanted: readonly SeatName[] = SEATS,
): Promise<Seating> {
  const { seats, notes }: Seating = { seats: {}, notes: [] };
  if (SEATS.some((seat) => settingOf(seat, settings) !== settingOf(seat, { ...settings, jail: undefined })))
    notes.push('No model plants faults or writes tests without the jail, since code that a model wrote runs only there.');

  for (const seat of wanted.filter((each) => !['auto', 'off'].includes(settingOf(each, settings))))
    seats[seat] = { model: await inSeat(seat, () => router.model(settingOf(seat, settings))), why: 'you named it' };
  const [writer, critic] = [seats['test-writer']?.model, seats['test-critic']?.model];
  if (writer && critic && isSameModel(writer, critic)) {
    const same = writer.name === critic.name ? `Both are ${writer.name}` : `${critic.name} and ${writer.name} are one model`;
    throw new SeatRefusal(`The test-critic seat cannot have the test-writer's model. ${same}. Name another as the critic.`);
  }

  const automatic = PICKING_ORDER.filter((seat) => wanted.includes(seat) && settingOf(seat, settings) === 'auto');
  const scores = automatic.length > 0 ? readScorecard().filter(({ language }) => languages.includes(language)) : [];
  for (const seat of automatic) {
    await inSeat(seat, async () => {
      if ((pinnedGateway(router.env) ?? 'ollama') !== 'ollama')
        throw new UsageError('"auto" picks only from a local Ollama, and MODEL_BACKEND names another gateway. Name a model.');
      const opposite = OPPOSITE_SEATS[seat] && seats[OPPOSITE_SEATS[seat]]?.model;
      const pool = (await router.pool()).models();
      const seated = Object.values(seats).map(({ model }): Model => model);
      const choice = choose(
        seat,
        pool.filter((model) => !opposite || !isSameModel(model, opposite)),
        scores,
        seated,
      );
      const lack =
        opposite && pool.some(({ isLocal }) => isLocal)
          ? `Ollama has no local model but the ${OPPOSITE_SEATS[seat]}'s`
          : 'Ollama has no local model';
      if (choice) seats[seat] = choice;
      else if (opposite && settings[SETTINGS[seat]] === undefined) notes.push(`The ${seat} seat is empty: ${lack}.`);
      else throw new UsageError(`${lack}. Get one, as with: ollama pull qwen2.5-coder`);
    });
  }
  return { seats, notes };
}
