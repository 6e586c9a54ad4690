/** Module hooks that pass a test file's `?corral=N` on to the project files that it imports, so that each N loads them anew. */
import type { ResolveHook } from 'node:module';

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const generation = /[?&]corral=(\d+)/.exec(context.parentURL ?? '')?.[1];
  if (generation === undefined || !resolved.url.startsWith('file:') || resolved.url.includes('/node_modules/')) return resolved;
  const url = new URL(resolved.url);
  url.searchParams.set('corral', generation);
  return { ...resolved, url: url.href };
};
