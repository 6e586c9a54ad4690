/** Asks a program of the user's own toolchain a question, outside the jail. Never for project code. */
import { execa } from 'execa';

export interface Answer {
  ok: boolean;
  stdout: string;
  /** What the program said about a failure. */
  complaint: string;
}

export async function askHost(program: string, args: string[], cwd: string, env?: Record<string, string>): Promise<Answer> {
  const result = await execa(program, args, {
    cwd,
    env: { ...env, CORRAL_SIGNING_KEY: undefined },
    reject: false,
    stdin: 'ignore',
    timeout: 60_000,
  });
  return { ok: !result.failed, stdout: result.stdout, complaint: result.stderr || (result.shortMessage ?? '') };
}
