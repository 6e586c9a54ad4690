import { needs, works } from './needs.ts';

const GEMS = ['minitest', 'minitest/reporters', 'minitest/hooks', 'rspec', 'simplecov', 'bundler'];

export const needsRuby = () =>
  needs(`Ruby, with ${GEMS.join(', ')}`, () => works('ruby', ...GEMS.map((name) => `-r${name}`), '-e', '0'));
