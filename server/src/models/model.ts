/** What every backend offers: one model that answers a prompt with JSON. */
import { UsageError } from '../verdict/refusal.ts';

export const PROVIDERS = ['ollama', 'anthropic', 'openai', 'gemini', 'openrouter', 'editor', 'agent'] as const;
export type Provider = (typeof PROVIDERS)[number] | 'gateway';
/** Variables such as keys and addresses: the process's own, with an editor's stored keys on top. */
export type Environment = Record<string, string | undefined>;

/** Code runs to about three characters a token. Less is assumed, since a prompt that does not fit is refused. */
export const CHARACTERS_PER_TOKEN = 2.5;
export const MAX_REPLY_CHARACTERS = 262_144;
export const CHECK_DEADLINE_MS = 20_000;

export interface Prompt {
  system: string;
  user: string;
  /** A closed JSON schema for the reply. */
  schema: Record<string, unknown>;
  /** For a question whose reply may be long, such as the tests of a file: the most that it can need. */
  replyTokens?: number | undefined;
}

export interface Answer {
  text: string;
  tokens: number;
  /** The model that the backend says answered, which a gateway may have swapped. */
  model?: string | undefined;
}

export interface Model {
  provider: Provider;
  name: string;
  /** The hash of its weights, or the id that its vendor resolved the name to. */
  id: string;
  family: string;
  /** False if a prompt leaves the user's own machines. */
  isLocal: boolean;
  /** How long a prompt may be, in characters. */
  room: number;
  /** The same for a question that wants a long reply, and how many tokens that reply may have. */
  longReply: { room: number; tokens: number };
  /** For an agent's command: the model that it was told to use, which may be a short name. Empty if it chooses by itself. */
  alias?: string;
  /** Waits for its turn, then calls `begin`, whose signal ends the request. Throws a `ModelFailure`. */
  ask(prompt: Prompt, begin: () => AbortSignal): Promise<Answer>;
  /** Something about how it ran that the user should know. */
  remark?(): string | undefined;
}

/** One request came to nothing. It costs that item alone. */
export class ModelFailure extends Error {
  /** Set where trying again may help, to how long the server wants to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfterMs?: number) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** A seat cannot be filled. */
export class SeatRefusal extends UsageError {}

/** An Ollama model that could be pulled. */
export class MissingModel extends SeatRefusal {
  readonly model: string;

  constructor(model: string, message: string) {
    super(message);
    this.model = model;
  }
}

/** A name without what varies between the places that offer one model: vendor, date, variant and quantisation. */
function plainName(name: string): string {
  return name
    .toLowerCase()
    .replace(/^.*\//, '')
    .replace(/[:@-](latest|cloud|free|nitro|floor|online|thinking|(q|iq)\d\w*|b?fp?16)\b/g, '')
    .replace(/[@-](\d{8}|\d{4}-\d\d-\d\d|\d{4}|\d{3})$/, '')
    .replace(/[.:_]/g, '-');
}

type Identity = Pick<Model, 'id' | 'name' | 'alias'> & Partial<Pick<Model, 'family'>>;

/** An agent may use any model of its family that its alias fits. */
function mayUse({ alias, family }: Identity, other: Identity): boolean {
  const otherName = plainName(other.alias ?? other.name);
  return alias !== undefined && family === (other.family ?? familyOf(other.name)) && otherName.includes(plainName(alias));
}

export function isSameModel(a: Identity, b: Identity): boolean {
  if (mayUse(a, b) || mayUse(b, a)) return true;
  return [a.id, a.name].some((each) => [b.id, b.name].map(plainName).includes(plainName(each)));
}

export function familyOf(name: string): string {
  return /^[a-z]+/.exec(plainName(name))?.[0] ?? name;
}
