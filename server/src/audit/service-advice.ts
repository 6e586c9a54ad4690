/** Reads from failing tests' output which database they wanted, and words the lines of `corral.json` that provide it. */
import { type Database, SERVICE_NAMES, type ServiceName } from '../jail/service-plan.ts';
import { KINDS } from '../jail/services.ts';
import type { Reason } from '../verdict/verdict.ts';

const REFUSED = /ECONNREFUSED|[Cc]onnection refused|[Cc]an(not|'t) connect|[Cc]ould not connect|connection (to server|failed)/;
const PORT = /(?:127\.0\.0\.1|localhost|::1\]?)(?::|['"]?, |\D{1,25}port )(\d{4,5})\b/;
const SIGNS: Record<ServiceName, RegExp> = {
  postgres: /postgres|psycopg|\.s\.PGSQL|\bPG::|asyncpg|node_modules\/pg\b/i,
  mysql: /mysql|mariadb/i,
  redis: /redis/i,
};
const LACKING = {
  user: /role "([\w.-]+)" does not exist/,
  database: /database "([\w.-]+)" does not exist|Unknown database '([\w.-]+)'/,
};

type Advice = Pick<Reason, 'message' | 'service'>;

const lineFor = (service: Reason['service']): string =>
  `  "services": [${JSON.stringify(service, null, 1).replace(/\n ?/g, ' ')}]`;

/** `running` are those that the jail had. */
export function serviceAdvice(output: string, running: Database[]): Advice | undefined {
  const lacking = Object.entries(LACKING).flatMap(([key, pattern]) => {
    const name = pattern.exec(output)?.slice(1).find(Boolean);
    return name ? [[key, name] as const] : [];
  });
  const own = running.find(({ use }) => use === (output.includes('Unknown database') ? 'mysql' : 'postgres'));
  if (own && lacking.length > 0) {
    const { use, port, user, database } = own;
    const service = { use, ...(port !== KINDS[use].port && { port }), user, database, ...Object.fromEntries(lacking) };
    return {
      service,
      message: `The private ${KINDS[use].title} lacks the ${lacking.map((each) => each.join(' ')).join(' and the ')}. Say so in corral.json:\n${lineFor(service)}`,
    };
  }
  if (!REFUSED.test(output)) return undefined;
  const port = Number(PORT.exec(output)?.[1]) || undefined;
  const use = SERVICE_NAMES.find((name) => KINDS[name].port === port) ?? SERVICE_NAMES.find((name) => SIGNS[name].test(output));
  if (!use) {
    const message = `The tests want a server on port ${port}. Have each jail start its own, in corral.json:\n${lineFor({ run: 'COMMAND', port: port ?? 0 })}\nOr grant the one on this machine: --allow-port ${port}`;
    return port ? { message } : undefined;
  }
  const service = { use, ...(port && port !== KINDS[use].port && { port }) };
  if (running.some((each) => each.use === use && each.port === (port ?? KINDS[use].port))) return undefined;
  return {
    service,
    message: `The tests want ${KINDS[use].title}. Corral can start a private one in each jail. Add to corral.json:\n${lineFor(service)}\nIf its tables come from a command, add that too:\n  "setup": "COMMAND"`,
  };
}
