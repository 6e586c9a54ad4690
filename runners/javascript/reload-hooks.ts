/** Module hooks that pass a test file's `?corral=N` on to the project files that it imports, so that each N loads them anew. */
import type { ResolveFnOutput, ResolveHook, ResolveHookContext } from 'node:module';

export function inGeneration(resolved: ResolveFnOutput, { parentURL }: ResolveHookContext): ResolveFnOutput {
  const generation = /[?&]corral=(\d+)/.exec(parentURL ?? '')?.[1];
  if (generation === undefined || !resolved.url.startsWith('file:') || resolved.url.includes('/node_modules/')) return resolved;
  const url = new URL(resolved.url);
  url.searchParams.set('corral', generation);
  return { ...resolved, url: url.href };
}

export const resolve: ResolveHook = async (specifier, context, next) => inGeneration(await next(specifier, context), context);
