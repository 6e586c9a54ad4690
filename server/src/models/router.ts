/** From a model's name to its backend. The clients are loaded only here, and only when a seat needs one. */
import type { UserSettings } from '../project/user.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import { agentModel } from './agent.ts';
import { editorModel, type Lender } from './editor.ts';
import { type Environment, type Model, type Provider, PROVIDERS } from './model.ts';
import type { OllamaPool } from './ollama-pool.ts';

const BY_NAME: [RegExp, Provider][] = [
  [/^claude-/, 'anthropic'],
  [/^(gpt-(?!oss)|chatgpt-|o\d(-|$))/, 'openai'],
  [/^gemini-[^:]*$/, 'gemini'],
  [/^(anthropic|openai|google|meta-llama|mistralai|x-ai|deepseek|qwen|openrouter)\//, 'openrouter'],
];

export function pinnedGateway({ MODEL_BACKEND: backend = '' }: Environment): Provider | undefined {
  if (backend === '') return undefined;
  if (backend === 'ollama' || backend === 'openrouter') return backend;
  if (/^https?:\/\//.test(backend)) return 'gateway';
  throw new UsageError('MODEL_BACKEND must be "ollama", "openrouter" or a URL.');
}

export function routeOf(given: string, env: Environment): { provider: Provider; name: string } {
  const named = PROVIDERS.find((provider) => given.startsWith(`${provider}:`));
  const name = named ? given.slice(named.length + 1) : given;
  if (name === '') throw new UsageError(`"${given}" names no model.`);
  return { provider: pinnedGateway(env) ?? named ?? BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? 'ollama', name };
}

export class Router {
  readonly env: Environment;
  private readonly hosts: string[] | undefined;
  private readonly signal: AbortSignal | undefined;
  private opening: Promise<OllamaPool> | undefined;

  constructor(
    { ollamaHosts }: UserSettings,
    env: Environment,
    signal: AbortSignal | undefined,
    private readonly lender?: Lender,
  ) {
    this.hosts = ollamaHosts;
    this.env = env;
    this.signal = signal;
  }

  /** Whether the user has said where Ollama is. */
  get namesOllama(): boolean {
    return Boolean(this.hosts?.length ?? this.env.OLLAMA_HOST);
  }

  pool(): Promise<OllamaPool> {
    return (this.opening ??= import('./ollama-pool.ts').then(({ OllamaPool, hostsFrom }) =>
      OllamaPool.open(hostsFrom(this.hosts, this.env), this.signal),
    ));
  }

  /** What the pool has to say, if it was used. */
  async complaints(): Promise<string[]> {
    return (await this.opening)?.complaints ?? [];
  }

  /** Checks the key, the server and the name, and spends no token. */
  async model(given: string): Promise<Model> {
    const { provider, name } = routeOf(given, this.env);
    if (provider === 'ollama') return (await this.pool()).named(name);
    if (provider === 'agent') return agentModel(name, this.env);
    if (provider === 'editor') return editorModel(name, this.lender);
    if (provider === 'anthropic') return (await import('./anthropic.ts')).anthropicModel(name, this.env, this.signal);
    return (await import('./openai.ts')).openAiModel(provider, name, this.env, this.signal);
  }

  /** Onto the first host. */
  async pull(model: string, report: (status: string, share: number | undefined) => void): Promise<void> {
    const [host] = (await import('./ollama-pool.ts')).hostsFrom(this.hosts, this.env);
    await host?.pull(model, report, this.signal).catch((error: unknown) => {
      throw new UsageError(`${model} could not be pulled: ${messageOf(error)}`);
    });
  }
}
