/** Reads the flags that a project's makefile, justfile or task file gives to `go test`. It runs none of them. */
import { join } from 'node:path';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { textOrNothing } from '../../jail/paths.ts';
import { attempt } from '../../support/attempt.ts';
import { linesOf } from '../../syntax/line-ends.ts';
import { splitCommands } from '../shell.ts';

const RECIPE_FILES = ['GNUmakefile', 'makefile', 'Makefile', 'justfile', 'Justfile', '.justfile'];
const TASK_FILES = ['Taskfile.yml', 'Taskfile.yaml', 'taskfile.yml', 'taskfile.yaml'];
const TARGETS = ['test', 'tests', 'test-unit', 'unit-test', 'unit-tests', 'test:unit', 'unit', 'go-test', 'test-go', 'check'];
/** Those that decide what is built, which tests run, or whether they pass. */
const MATTERS = /^--?(tags|gcflags|race|short|mod)(=|$)/;
const TAKES_VALUE = /^--?(tags|gcflags|mod)$/;
const VARIABLE = /\$[({](\w+)[)}]|\{\{\s*\.?(\w+)\s*\}\}/g;
const DEEPEST = 5;

interface Tasks {
  variables: Map<string, string>;
  targets: Map<string, { needs: string[]; lines: string[] }>;
}

/** A makefile and a justfile have the same shape. Of several values for a variable, as under conditions, the first stands. */
function readRecipes(text: string): Tasks {
  const tasks: Tasks = { variables: new Map(), targets: new Map() };
  let recipe: string[] = [];
  for (const line of linesOf(text.replace(/^\uFEFF/, '').replace(/\\\r?\n/g, ' '))) {
    const [, variable, operator, value = ''] = /^(?:export\s+)?(\w+)\s*([:?+]*)=\s*(.*?)\s*(?:#.*)?$/.exec(line) ?? [];
    const [, target, needs = ''] = /^@?([\w-]+)(?: [^:=]*(?:=\S*)?)?:(?!=)([^#=]*)(?:#.*)?$/.exec(line) ?? [];
    const earlier = variable && tasks.variables.get(variable);
    if (variable) tasks.variables.set(variable, operator === '+' ? `${earlier ?? ''} ${value}` : (earlier ?? value));
    else if (target) tasks.targets.set(target, { needs: needs.trim().split(/\s+/), lines: (recipe = []) });
    else if (/^\s/.test(line)) recipe.push(line.trim());
    else if (/^\S+.*:/.test(line) && !/^[#.]/.test(line)) recipe = [];
  }
  return tasks;
}

const step = z.union([z.string(), z.object({ cmd: z.string().optional(), task: z.string().optional() })]);
const task = z.object({ cmd: z.string().optional(), cmds: z.array(step).default([]) }).catch({ cmds: [] });
const taskFileSchema = z.object({ vars: z.record(z.string(), z.unknown()).default({}), tasks: z.record(z.string(), task) });

function readTaskFile(text: string): Tasks {
  const { vars = {}, tasks = {} } = taskFileSchema.safeParse(attempt((): unknown => parseYaml(text))).data ?? {};
  const targets = Object.entries(tasks).map(([name, { cmd = '', cmds }]) => {
    const steps = [cmd, ...cmds].map((each) => (typeof each === 'string' ? { cmd: each } : each));
    return [
      name,
      {
        needs: steps.flatMap((each) => ('task' in each && each.task) || []),
        lines: steps.flatMap((each) => linesOf(each.cmd ?? '')),
      },
    ] as const;
  });
  const variables = Object.entries(vars).flatMap(([name, value]) => (typeof value === 'string' ? [[name, value] as const] : []));
  return { variables: new Map(variables), targets: new Map(targets) };
}

/** A variable that the file does not set is empty, as it is for its own tool. */
function expanded(line: string, variables: Tasks['variables'], depth = 0): string {
  return line.replace(VARIABLE, (_, ofMake: string | undefined, ofOthers: string | undefined) => {
    const value = variables.get(ofMake ?? ofOthers ?? '') ?? '';
    return depth < DEEPEST ? expanded(ofOthers ? value.replace(/^(["'])(.*)\1$/, '$2') : value, variables, depth + 1) : '';
  });
}

/** What follows `go test` in a target, or else in one that it needs. */
function argumentsIn(name: string, tasks: Tasks, depth = 0): string | undefined {
  const { needs = [], lines = [] } = tasks.targets.get(name) ?? {};
  const own = lines
    .map((line) => expanded(line.replace(/\$[({]GO(CMD)?[)}]/, 'go'), tasks.variables))
    .filter((line) => !/^@?(#|echo\b)/.test(line))
    .map((line) => /(?:\bgo test|\bgotestsum\b.*? --)( .*|$)/.exec(line)?.[1]);
  const ofNeeds = (): string | undefined =>
    needs.map((each) => argumentsIn(each, tasks, depth + 1)).find((args) => args !== undefined);
  return own.find((args) => args !== undefined) ?? (depth < DEEPEST ? ofNeeds() : undefined);
}

/** As shell words. One whose value a program would have to work out is left out. */
export function flagsOfTaskFiles(folder: string): string[] {
  const files = [
    ...RECIPE_FILES.map((name) => readRecipes(textOrNothing(join(folder, name)))),
    ...TASK_FILES.map((name) => readTaskFile(textOrNothing(join(folder, name)))),
  ];
  const args = files.flatMap((tasks) => TARGETS.flatMap((name) => argumentsIn(name, tasks) ?? []))[0] ?? '';
  const words = splitCommands(`go ${args.replace(/\$\$?\([^)]*\)/g, '$$computed')}`)[0]?.words ?? [];
  const own = words.slice(0, words.findIndex((word) => /^[|>]/.test(word)) >>> 0);
  return own
    .map((word, index) => (TAKES_VALUE.test(word) ? `${word}=${own[index + 1] ?? ''}` : word))
    .filter((word) => MATTERS.test(word) && !/[$`{]|=(""|''|-(?![lNdB]\b).*)?$/.test(word));
}
