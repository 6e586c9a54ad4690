// A tiny mocha project in git, with two modules, a helper and a data file, for the suites that edit one.
import { execFileSync } from 'node:child_process';
import { Project } from './project.ts';

export class Shop extends Project {
  /** `top` leads from the project to the top level of its repository. */
  constructor(files = {}, top = '.', template = 'js/shop') {
    super(template, files);
    this.git('init', '--initial-branch', 'main', top);
    this.commit();
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
    return execFileSync('git', [...identity, ...args], { cwd: this.path, encoding: 'utf8', stdio: 'pipe' });
  }

  commit() {
    this.git('add', '--all', '.');
    this.git('commit', '--message', 'A step');
  }

  edit(path, from, to) {
    if (!this.read(path).includes(from)) throw new Error(`${path} has no ${from}`);
    return this.write({ [path]: this.read(path).replace(from, to) });
  }
}

export const functionsOf = ({ mutants }) => [...new Set(mutants.map((mutant) => mutant.function))].sort();
