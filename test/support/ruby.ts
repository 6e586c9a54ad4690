import { execa } from 'execa';
import { needs, works } from './needs.ts';

const GEMS = ['minitest', 'minitest/reporters', 'minitest/hooks', 'rspec', 'simplecov', 'bundler'];

export const needsRuby = () =>
  needs(`Ruby, with ${GEMS.join(', ')}`, () => works('ruby', ...GEMS.map((name) => `-r${name}`), '-e', '0'));

export const needsRails = () =>
  needs('Rails, with SQLite', () => works('ruby', '-rrails', '-ractive_record', '-raction_controller', '-rsqlite3', '-e', '0'));

export async function bundled(project) {
  await execa('bundle', ['install', '--local'], { cwd: project.path });
  return project;
}
