// Three vendors on loopback, one for each seat.
import { anthropic, openAi, sensible } from './vendors.ts';

const CLAUDES = { 'claude-a': 'claude-a-20260101', 'claude-a-20260101': 'claude-a-20260101', 'claude-old': 'claude-retired' };
export const THREE_SEATS = ['--mutant-model', 'claude-a', '--writer-model', 'gpt-b', '--critic-model', 'gemini-c'];

export async function vendors(think = sensible) {
  const [a, b, c] = await Promise.all([
    anthropic(CLAUDES, think),
    openAi(['gpt-b'], think),
    openAi(['gemini-c'], think, { key: 'gemini-key', limit: 'max_tokens' }),
  ]);
  const env = {
    ANTHROPIC_BASE_URL: a.url,
    OPENAI_BASE_URL: b.url,
    GEMINI_BASE_URL: c.url,
    ANTHROPIC_API_KEY: 'anthropic-key',
    OPENAI_API_KEY: 'openai-key',
    GEMINI_API_KEY: 'gemini-key',
  };
  return { a, b, c, env };
}

export const planted = ({ mutants }) => mutants.filter(({ origin }) => origin === 'model');
