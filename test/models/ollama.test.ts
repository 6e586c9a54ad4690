import assert from 'node:assert/strict';
import { itInFull, needsJail } from '../support/needs.ts';
import { withOllama } from '../support/ollama.ts';
import { Project } from '../support/project.ts';
import { checkSeats } from '../support/seats.ts';

describe('a real Ollama', function () {
  // A model on the processor is several times slower beside the other test files.
  this.timeout(900_000);
  needsJail();
  const server = withOllama({ larger: ['SmolLM2-360M-Instruct'], smaller: ['SmolLM2-135M-Instruct'] });

  itInFull('runs all three seats', async () => {
    const project = new Project('js/ledger', { '../corral-home/config.json': '{ "modelBudget": 2 }' });
    const { producedBy } = await checkSeats(project, ['--models', 'auto'], server.env);
    const work = Object.values(producedBy).map((seat) => Object.values(seat.work)[0]);
    assert.ok(work.every(({ requests }) => requests > 0) && work.some(({ tokens }) => tokens > 0), JSON.stringify(producedBy));
    assert.equal(JSON.parse((await project.corral(['scorecard', '--json'])).stdout).scores.length, 3);
  });

  it('knows one set of weights under a second name and another manifest', async () => {
    const project = new Project('js/ledger', { Modelfile: 'FROM smaller\nSYSTEM Be request.\n' });
    await server.ollama('create', 'disguised', '-f', `${project.path}/Modelfile`);
    const { exitCode, stderr } = await project.corral(['audit', '--writer-model', 'smaller', '--critic-model', 'disguised'], {
      env: server.env,
    });
    assert.deepEqual([exitCode, /are one model/.test(stderr)], [2, true]);
  });
});
