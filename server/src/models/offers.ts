/** Finds the models that this machine offers for the writer's seat. It sends nothing to any of them. */
import { findProgram } from '../jail/toolchain.ts';
import { UsageError } from '../verdict/refusal.ts';
import { AGENTS, agentProgram } from './agent.ts';
import { choose } from './auto.ts';
import { Router } from './router.ts';

/** A capable model of each vendor, by the variable that holds its key. */
const BY_KEY = {
  ANTHROPIC_API_KEY: 'anthropic:claude-sonnet-5',
  OPENAI_API_KEY: 'openai:gpt-5',
  GEMINI_API_KEY: 'gemini:gemini-pro-latest',
  OPENROUTER_API_KEY: 'openrouter:openrouter/auto',
};

export interface Offer {
  /** As a seat's setting takes it. */
  name: string;
  title: string;
  isLocal: boolean;
}

async function fromOllama(router: Router): Promise<Offer[]> {
  if (!router.namesOllama && !findProgram('ollama')) return [];
  const pool = await router.pool().catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
  });
  const best = choose('test-writer', pool?.models() ?? [], [], [])?.model;
  return best ? [{ name: `ollama:${best.name}`, title: `Ollama's ${best.name}`, isLocal: true }] : [];
}

/** The likeliest to write good tests come first. */
export async function writersOnOffer(router: Router): Promise<Offer[]> {
  if (router.env.MODEL_BACKEND) return fromOllama(router);
  const agents = Object.entries(AGENTS).filter(([name]) => agentProgram(name, router.env));
  const keys = Object.entries(BY_KEY).filter(([variable]) => router.env[variable]?.trim());
  return [
    ...agents.map(([name, { title }]) => ({ name: `agent:${name}`, title, isLocal: false })),
    ...keys.map(([variable, name]) => ({ name, title: `${name}, with your ${variable},`, isLocal: false })),
    ...(await fromOllama(router)),
  ];
}
