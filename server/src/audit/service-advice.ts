/** Reads from failing tests' output what they wanted of a database, and words the lines of `corral.json` that provide it. */
import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { quote } from '../jail/quote.ts';
import { SERVICE_NAMES, type ServiceName } from '../jail/service-plan.ts';
import { KINDS, namesLackedIn, OTHER_SERVERS, type Services } from '../jail/services.ts';
import { attempt } from '../support/attempt.ts';
import type { Reason } from '../verdict/verdict.ts';

const REFUSED = /ECONNREFUSED|[Cc]onnection refused|[Cc]an(not|'t) connect|[Cc]ould not connect|connection (to server|failed)/;
const PORT = /(?:127\.0\.0\.1|localhost|::1\]?)(?::|['"]?, |\D{1,25}port )(\d{4,5})\b/;
const NO_TABLE = /relation "[\w.]+" does not exist|Table '[\w.]+' doesn't exist/;
const SIGNS: Record<ServiceName, RegExp> = {
  postgres: /postgres|psycopg|\.s\.PGSQL|\bPG::|asyncpg|node_modules\/pg\b/i,
  mysql: /mysql|mariadb/i,
  redis: /redis/i,
};
/** By the file that shows that a project uses it: the command that makes the tables. */
const MIGRATIONS = {
  'alembic.ini': 'alembic upgrade head',
  'prisma/schema.prisma': 'prisma migrate deploy',
  'knexfile.js': 'knex migrate:latest',
  '.sequelizerc': 'sequelize db:migrate',
  'db/schema.rb': 'RAILS_ENV=test bundle exec rake db:create db:schema:load',
};

type Advice = Pick<Reason, 'message' | 'service'>;

/** Where the tests run: the project's root, and their folder from there. */
interface Place {
  root: string;
  folder: string;
  /** The command that makes its tables, where the project names one. */
  migration?: string | undefined;
}

const lineFor = (service: Reason['service']): string =>
  `  "services": [${JSON.stringify(service, null, 1).replace(/\n ?/g, ' ')}]`;

function setupLine({ root, folder, migration }: Place, services: Services, use: ServiceName): string | undefined {
  const [, known] = Object.entries(MIGRATIONS).find(([file]) => existsSync(join(root, folder, file))) ?? [];
  const holdsSql = (name: string): boolean =>
    attempt(() => readdirSync(join(root, folder, name)))?.some((file) => file.endsWith('.up.sql')) ?? false;
  const scripts = use === 'postgres' ? ['migrations', 'db/migrations'].find(holdsSql) : undefined;
  const command = migration ?? known ?? (scripts && `cat ${scripts}/*.up.sql | psql -v ON_ERROR_STOP=1`);
  const way = posix.relative(services.folder, folder);
  return command && `  "setup": ${JSON.stringify(way ? `cd ${quote(way)} && ${command}` : command)}`;
}

/** For a service that the jail had. */
function lacking(output: string, services: Services, place: Place): Advice | undefined {
  const { use, names = {} } = namesLackedIn(output) ?? {};
  const own = services.plan.databases.find((each) => each.use === use);
  if (own) {
    const { port, user, database } = own;
    const service = { use: own.use, ...(port !== KINDS[own.use].port && { port }), user, database, ...names };
    const what = Object.entries(names).map((each) => each.join(' '));
    return {
      service,
      message: `The private ${KINDS[own.use].title} lacks the ${what.join(' and the ')}. Say so in ${services.file}:\n${lineFor(service)}`,
    };
  }
  if (!services.holdData || !NO_TABLE.test(output)) return undefined;
  const setup = setupLine(place, services, output.includes('relation "') ? 'postgres' : 'mysql');
  return {
    message: `The private database starts empty. Say in ${services.file} what makes its tables:\n${setup ?? '  "setup": "COMMAND"'}`,
  };
}

export function serviceAdvice(output: string, services: Services, place: Place): Advice | undefined {
  const known = lacking(output, services, place);
  if (known || !REFUSED.test(output)) return known;
  const port = Number(PORT.exec(output)?.[1]) || undefined;
  const other = OTHER_SERVERS.find((each) => each.port === port);
  if (other) {
    const service = { run: other.run, port: other.port };
    const message = `The tests want ${other.title}. With that installed, each jail can start its own. Add to ${services.file}:\n${lineFor(service)}`;
    return { service, message };
  }
  const use = SERVICE_NAMES.find((name) => KINDS[name].port === port) ?? SERVICE_NAMES.find((name) => SIGNS[name].test(output));
  if (!use) {
    const message = `The tests want a server on port ${port}. Have each jail start its own, in ${services.file}:\n${lineFor({ run: 'COMMAND', port: port ?? 0 })}\nOr grant the one on this machine: --allow-port ${port}`;
    return port ? { message } : undefined;
  }
  const service = { use, ...(port && port !== KINDS[use].port && { port }) };
  if (services.plan.databases.some((each) => each.use === use && each.port === (port ?? KINDS[use].port))) return undefined;
  const setup = setupLine(place, services, use);
  const tables = setup ? `,\n${setup}` : '\nIf its tables come from a command, add that too:\n  "setup": "COMMAND"';
  return {
    service,
    message: `The tests want ${KINDS[use].title}. Corral can start a private one in each jail. Add to ${services.file}:\n${lineFor(service)}${use === 'redis' ? '' : tables}`,
  };
}
