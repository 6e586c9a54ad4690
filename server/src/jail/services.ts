/** The private services of a project, from its settings to the command that starts them in a jail. */
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, posix } from 'node:path';
import * as z from 'zod';
import { runnersFolder } from '../installation.ts';
import { attempt } from '../support/attempt.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import type { Launch } from './confinement.ts';
import { isFile, realPathOf } from './paths.ts';
import { quote } from './quote.ts';
import { type Database, SERVICE_NAMES, type ServiceName, type ServicePlan, USUAL_PORTS } from './service-plan.ts';
import { findProgram, installationOf, installationsOf } from './toolchain.ts';

export const portSchema = z.int().min(1024).max(65_535);
/** A project may not set those that steer the programs which build a jail, or Corral's own. */
export const variableSchema = z
  .string()
  .regex(/^(?!(PATH|HOME|TMPDIR|(DY)?LD_\w*|CORRAL_\w*)$)[A-Za-z_]\w*$/, 'not a variable that a project may set');
const nameSchema = z.string().regex(/^[\w.-]+$/);

export const serviceSchema = z.union([
  z.strictObject({
    use: z.enum(SERVICE_NAMES),
    port: portSchema.optional(),
    env: variableSchema.optional().describe("A variable to set to the server's URL."),
    user: nameSchema.optional(),
    database: nameSchema.optional(),
  }),
  z.strictObject({ run: z.string().min(1), port: portSchema }),
]);
export type Service = z.infer<typeof serviceSchema>;

/** What the tests are given besides the project's files. `folder` is where its commands run, from the root. */
export interface Provisions {
  services?: Service[] | undefined;
  setup?: string | undefined;
  env?: Record<string, string> | undefined;
  folder: string;
}

interface Kind {
  title: string;
  port: number;
  user: string;
  /** Each program by its names, of which the last is the usual one. The first is the server. */
  programs: string[][];
  optional?: string;
  debian: string;
}

export const KINDS: Record<ServiceName, Kind> = {
  postgres: {
    title: 'PostgreSQL',
    port: USUAL_PORTS.postgres,
    user: 'postgres',
    programs: [['postgres'], ['initdb'], ['psql'], ['pg_dump']],
    debian: 'postgresql',
  },
  mysql: {
    title: 'MySQL or MariaDB',
    port: USUAL_PORTS.mysql,
    user: 'root',
    programs: [
      ['mariadbd', 'mysqld'],
      ['mariadb', 'mysql'],
      ['mariadb-dump', 'mysqldump'],
    ],
    optional: 'mariadb-install-db',
    debian: 'mariadb-server',
  },
  redis: {
    title: 'Redis',
    port: USUAL_PORTS.redis,
    user: '',
    programs: [
      ['valkey-server', 'redis-server'],
      ['valkey-cli', 'redis-cli'],
    ],
    debian: 'redis-server',
  },
};
/** Well-known servers that have no kind, with the command that starts each in a jail. */
export const OTHER_SERVERS = [{ title: 'MongoDB', port: USUAL_PORTS.mongodb, run: 'mongod --dbpath /var/tmp --nounixsocket' }];
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** Servers are seldom on the `PATH`, and their tools should be those that came with them. */
function programsOf(use: ServiceName): Database['programs'] {
  const { title, programs, optional, debian } = KINDS[use];
  const versions = (attempt(() => readdirSync(DEBIAN_POSTGRES)) ?? []).sort((a, b) => Number(b) - Number(a));
  const within = (folders: string[], names: string[]): string | undefined =>
    folders.flatMap((folder) => names.map((name) => join(folder, name))).find(isFile);
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const server = within(
    [...onPath, '/usr/sbin', ...versions.map((each) => join(DEBIAN_POSTGRES, each, 'bin'))],
    programs[0] ?? [],
  );
  const real = server && (realPathOf(server) ?? server);
  const find = (names: string[]): string | undefined =>
    server && within([dirname(real ?? server), dirname(server), ...onPath], names);
  const found = programs.map((names): [string, string] => {
    const [path, usual = ''] = [find(names), names.at(-1)];
    if (path) return [usual, path];
    throw new Refusal(
      'no-service',
      `A private ${title} needs \`${usual}\`, which is not installed. On Debian or Ubuntu: sudo apt-get install ${debian}`,
    );
  });
  const extra = optional && real?.endsWith('mariadbd') && find([optional]);
  return { ...Object.fromEntries(found), ...(extra && { [optional]: extra }) };
}

function urlOf({ use, user, port, database }: Database): string {
  return use === 'redis'
    ? `redis://127.0.0.1:${port}`
    : `${use === 'postgres' ? 'postgresql' : use}://${user}@127.0.0.1:${port}/${database}`;
}

const LACKED = {
  user: /role "([\w.-]+)" does not exist/,
  database: /database "([\w.-]+)" does not exist|Unknown database '([\w.-]+)'/,
};
export const NO_SUCH_NAME = `${LACKED.user.source}|${LACKED.database.source}`;

/** The user or the database that a server said it does not have. */
export function namesLackedIn(output: string): { use: ServiceName; names: Record<string, string> } | undefined {
  const names = Object.entries(LACKED).flatMap(([key, pattern]) => {
    const name = pattern.exec(output)?.slice(1).find(Boolean);
    return name ? [[key, name] as const] : [];
  });
  const use = output.includes('Unknown database') ? 'mysql' : 'postgres';
  return names.length > 0 ? { use, names: Object.fromEntries(names) } : undefined;
}

export class Services {
  /** Variables for every process. */
  readonly env: Record<string, string>;
  /** What each jail starts from. */
  plan: Omit<ServicePlan, 'folder'>;

  constructor(
    private readonly provisions: Provisions,
    bridges: ServicePlan['bridges'],
  ) {
    const { services = [], setup, env } = provisions;
    const variables: Record<string, string> = {};
    const databases = services
      .filter((each) => 'use' in each)
      .map(({ use, env: name, ...given }): Database => {
        const { port = KINDS[use].port, user = KINDS[use].user, database = 'test' } = given;
        const each = { use, port, user, database, programs: programsOf(use) };
        if (name) variables[name] = urlOf(each);
        if (use === 'postgres')
          Object.assign(variables, { PGHOST: '127.0.0.1', PGPORT: String(port), PGUSER: user, PGDATABASE: database });
        return each;
      });
    // A runner that forks may then count on the data being put back.
    if (databases.length > 0 && bridges.length === 0) variables.CORRAL_PRIVATE_DATA = '1';
    this.env = { ...variables, ...env };
    this.plan = { databases, commands: services.filter((each) => 'run' in each), bridges, setup };
    const ports = [...databases, ...this.plan.commands, ...bridges].map(({ port }) => port);
    const twice = ports.find((port, index) => ports.indexOf(port) !== index);
    if (twice) throw new UsageError(`Port ${twice} is given to two services, or is granted too. Keep one.`);
  }

  /** Where their commands run, from the root. */
  get folder(): string {
    return this.provisions.folder;
  }

  /** Where they are configured, or would be. */
  get file(): string {
    return this.folder === '.' ? "corral.json, in the project's root" : posix.join(this.folder, 'corral.json');
  }

  /** The same, with the user and the database that this output asks for. Undefined unless one of those was left open. */
  named(output: string): Services | undefined {
    const { use, names = {} } = namesLackedIn(output) ?? {};
    const { services = [] } = this.provisions;
    const own = services.find((each) => 'use' in each && each.use === use);
    if (!own || Object.keys(names).every((key) => key in own)) return undefined;
    const others = services.map((each) => (each === own ? { ...names, ...each } : each));
    return new Services({ ...this.provisions, services: others }, this.plan.bridges);
  }

  /** Whether a run can leave something in them for the next. */
  get holdData(): boolean {
    return this.plan.databases.length + this.plan.commands.length > 0;
  }

  /** The launch, with its command after the services' start. `exchange` is as the host and as the process see it. */
  around(launch: Launch, exchange: { host: string; inside: string }, root: string): Launch {
    const plan: ServicePlan = { ...this.plan, folder: join(root, this.provisions.folder), ...launch.services };
    const plain = { ...launch, env: { ...this.env, ...launch.env } };
    if (launch.services === false || (!this.holdData && plan.bridges.length === 0 && plan.setup === undefined)) return plain;
    // A test may have left a link in its place.
    rmSync(join(exchange.host, 'services.json'), { force: true, recursive: true });
    writeFileSync(join(exchange.host, 'services.json'), JSON.stringify(plan));
    const node = findProgram('node') ?? process.execPath;
    const supervisor = quote(node, join(runnersFolder, 'services', 'supervisor.cjs'), join(exchange.inside, 'services.json'));
    const named = [plan.setup ?? '', ...plan.commands.map(({ run }) => run)].flatMap((line) => line.split(/[\s;&|]+/));
    const programs = [node, ...plan.databases.flatMap((each) => Object.values(each.programs))];
    const readOnly = [
      ...programs.flatMap(installationOf),
      ...installationsOf(named),
      ...plan.bridges.map(({ socket }) => dirname(socket)),
      ...(plan.template ? [plan.template] : []),
    ];
    return {
      ...plain,
      command: `{ NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 ${supervisor} & } | read -r ready || exit 1\n${launch.command}`,
      toolchain: { ...launch.toolchain, readOnly: [...launch.toolchain.readOnly, ...readOnly] },
    };
  }
}
