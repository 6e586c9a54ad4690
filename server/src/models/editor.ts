/** A model that the editor lends, through its Language Model API. */
import { messageOf, UsageError } from '../verdict/refusal.ts';
import { CHARACTERS_PER_TOKEN, familyOf, type Model, ModelFailure, type Prompt } from './model.ts';
import { CLOUD_ROOMS } from './vendor.ts';

export interface LentModel {
  /** As "vendor/id". */
  name: string;
  title: string;
  /** The model behind it, which several names may share. */
  family: string;
  maxInputTokens: number;
}

export interface Lender {
  list(): Promise<LentModel[]>;
  ask(name: string, prompt: Prompt, signal: AbortSignal): Promise<string>;
}

export async function editorModel(name: string, lender: Lender | undefined): Promise<Model> {
  if (!lender) throw new UsageError("an editor's model can be used only in that editor. Name another.");
  const all = await lender.list();
  const lent = all.find((each) => each.name === name);
  if (!lent) {
    const choice =
      all.length > 0 ? `It has ${all.map((each) => each.name).join(', ')}.` : 'Sign in to its chat, or add a model to it.';
    throw new UsageError(`the editor has no model named ${name}. ${choice}`);
  }
  return {
    provider: 'editor',
    name,
    id: lent.family,
    family: familyOf(lent.family),
    // The editor does not say where its model runs.
    isLocal: false,
    room: lent.maxInputTokens * CHARACTERS_PER_TOKEN,
    longReply: { room: lent.maxInputTokens * CHARACTERS_PER_TOKEN, tokens: CLOUD_ROOMS.longReply.tokens },
    async ask(prompt, begin) {
      const text = await lender.ask(name, prompt, begin()).catch((error: unknown) => {
        throw new ModelFailure(`the editor said: ${messageOf(error)}`);
      });
      return { text, tokens: 0 };
    },
  };
}
