// Runs the in-host suite in desktop VS Code, which this downloads.
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { Project, repository } from '../support/project.ts';

const project = new Project('/examples/password-js');
await runTests({
  extensionDevelopmentPath: repository,
  extensionTestsPath: join(import.meta.dirname, 'in-host.cjs'),
  extensionTestsEnv: project.env,
  launchArgs: [project.path, '--disable-extensions', '--disable-workspace-trust'],
});
