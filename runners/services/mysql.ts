/** A private MariaDB or MySQL. A snapshot is a dump of the databases that are not its own. */
import type { Database } from '../../server/src/jail/service-plan.ts';
import { linesIn, run, type Server, type Snapshot } from './server.ts';

const ITS_OWN = /^(mysql|sys|information_schema|performance_schema)$/;

const quoted = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

export function mysql({ port, database, programs }: Database, data: string): Server {
  const isMaria = programs['mariadb-install-db'] !== undefined;
  const client = (name: string): string[] => [
    programs[name] ?? name,
    '--no-defaults',
    '-h',
    '127.0.0.1',
    '-P',
    String(port),
    '-u',
    'root',
  ];
  const sql = (script: string): Promise<string> => run([...client('mysql'), '-BN', '--binary-mode'], script);
  const common = [
    '--no-defaults',
    `--datadir=${data}`,
    // Each server knows one of these two, and `loose` lets it pass over the other.
    '--loose-innodb-log-file-size=8M',
    '--loose-innodb-redo-log-capacity=8M',
    '--innodb-flush-log-at-trx-commit=0',
    '--character-set-server=utf8mb4',
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
  ];
  const names = async (): Promise<string[]> => linesIn(await sql('SHOW DATABASES')).filter((name) => !ITS_OWN.test(name));
  const dump = async (): Promise<string> =>
    run([...client('mysqldump'), '--skip-comments', '--single-transaction', '--routines', '--databases', ...(await names())]);
  const snapshots = new Map<string, Snapshot>();

  const snapshotOf = (dumped: string): Snapshot => ({
    async restore() {
      if ((await sql('SELECT count(*) FROM information_schema.innodb_trx')).trim() !== '0')
        throw new Error('A transaction is open.');
      if ((await dump()) === dumped) return;
      const drops = (await names()).map((name) => `DROP DATABASE ${quoted(name)};\n`);
      await sql(`SET lock_wait_timeout = 1; SET foreign_key_checks = 0;\n${drops.join('')}${dumped}`);
    },
  });

  return {
    initialise: () =>
      run(
        isMaria
          ? [
              programs['mariadb-install-db'] ?? '',
              ...common.filter((flag) => !flag.startsWith('--user')),
              '--skip-test-db',
              '--auth-root-authentication-method=normal',
            ]
          : [programs.mysqld ?? '', ...common, '--initialize-insecure'],
      ),
    // MariaDB then takes any user and password. MySQL would close its port.
    command: () => [
      programs.mysqld ?? '',
      ...common,
      `--port=${port}`,
      `--socket=${data}/socket`,
      ...(isMaria ? ['--skip-grant-tables'] : []),
    ],
    ping: () => sql('SELECT 1'),
    furnish: () => sql(`CREATE DATABASE ${quoted(database)}`),
    async snapshot() {
      const dumped = await dump();
      const snapshot = snapshots.get(dumped) ?? snapshotOf(dumped);
      snapshots.set(dumped, snapshot);
      return snapshot;
    },
  };
}
