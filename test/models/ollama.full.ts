// All three seats against a real Ollama. It checks the rules that hold whatever a model replies.
import { needsGo } from '../support/go.ts';
import { needsJail } from '../support/needs.ts';
import { withOllama } from '../support/ollama.ts';
import { Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { checkSeats } from '../support/seats.ts';

describe('a real Ollama, with the largest model that two cores can run', function () {
  this.timeout(3_600_000);
  needsJail();
  needsPytest();
  needsGo();
  const server = withOllama({
    'smollm2-1.7b': ['SmolLM2-1.7B-Instruct', '-q', 'q8_0'],
    'smollm2-360m': ['SmolLM2-360M-Instruct'],
  });
  const flags = ['--mutant-model', 'smollm2-1.7b', '--writer-model', 'smollm2-1.7b', '--critic-model', 'smollm2-360m'];

  for (const template of ['js/ledger', '/examples/password-py', '/examples/divide-go']) {
    it(template, async () => {
      const project = new Project(template, { '../corral-home/config.json': '{ "modelBudget": 2 }' });
      await checkSeats(project, flags, { ...server.env, ...withPytest.env });
      console.log((await project.corral(['scorecard'])).stdout);
    });
  }
});
