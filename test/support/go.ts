import { join } from 'node:path';
import { needs, works } from './needs.ts';
import { repository } from './project.ts';

/** Also fills the build cache with the standard library, as on any machine where Go tests have run. */
export const needsGo = () => needs('Go', () => works('go', 'test', '-C', join(repository, 'examples/divide-go')));
