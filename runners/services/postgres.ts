/** A private PostgreSQL. Its rows are put back under the open connections, as long as its schema has only gained tables. */
import type { Database } from '../../server/src/jail/service-plan.ts';
import { linesIn, run, type Server, type Snapshot } from './server.ts';

const SETTINGS = {
  listen_addresses: 'localhost',
  unix_socket_directories: '',
  fsync: 'off',
  full_page_writes: 'off',
  synchronous_commit: 'off',
  autovacuum: 'off',
  max_connections: '300',
  shared_buffers: '32MB',
};
/** The objects that a user makes have ids from here on. */
const OWN = 'oid >= 16384';
const TABLES = `SELECT oid::regclass FROM pg_class WHERE ${OWN} AND relkind IN ('r', 'p') AND relpersistence <> 't'`;
const CATALOGS = ['class', 'constraint', 'proc', 'trigger', 'type', 'enum', 'attrdef', 'policy'];
const SCHEMA = `SELECT md5(concat(${CATALOGS.map((name) => `(SELECT string_agg(oid::text, ' ' ORDER BY oid) FROM pg_${name} WHERE ${OWN})`).join()},
  (SELECT string_agg(concat(attrelid, attname, atttypid, attnotnull), ' ' ORDER BY attrelid, attnum) FROM pg_attribute WHERE attrelid >= 16384)))`;
const NEXT_TRANSACTION = 'txid_snapshot_xmax(txid_current_snapshot())';
const DATABASES = 'SELECT datname FROM pg_database WHERE NOT datistemplate ORDER BY 1';

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

interface Contents {
  name: string;
  schema: string;
  tables: string[];
  rows: string;
}

export function postgres({ port, user, database, programs }: Database, data: string): Server {
  // It will not run as root. In a user namespace with no mapping, anyone is nobody.
  const asOwner = process.getuid?.() === 0 ? ['unshare', '--user'] : [];
  const client = (name: string): string[] => [programs[name] ?? name, '-h', '127.0.0.1', '-p', String(port), '-U', 'postgres'];
  const sql = (name: string, script: string): Promise<string> =>
    run([...client('psql'), '-XAtq', '-v', 'ON_ERROR_STOP=1', '-d', name], `SET search_path = '';\n${script};`);
  let last: { snapshot: Snapshot; next: string } | undefined;

  /** Whether a transaction has been committed since the last snapshot or restore, or one is open. */
  async function survey(): Promise<{ isWritten: boolean; isBusy: boolean; next: string; names: string[] }> {
    const [written, busy, next = '', ...names] = linesIn(
      await sql(
        'postgres',
        `SELECT count(*) FROM generate_series(${last?.next ?? NEXT_TRANSACTION}, ${NEXT_TRANSACTION} - 1) id WHERE txid_status(id) <> 'aborted';
        SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND state <> 'idle' AND pid <> pg_backend_pid();
        SELECT ${NEXT_TRANSACTION}; ${DATABASES}`,
      ),
    );
    return { isWritten: written !== '0', isBusy: busy !== '0', next, names };
  }

  async function contentsOf(name: string): Promise<Contents> {
    const [schema = '', ...tables] = linesIn(await sql(name, `${SCHEMA}; ${TABLES}`));
    return { name, schema, tables, rows: tables.length > 0 ? await run([...client('pg_dump'), '--data-only', name]) : '' };
  }

  async function putBack({ name, schema, tables, rows }: Contents): Promise<void> {
    const added = `${TABLES} AND oid::regclass::text <> ALL (string_to_array($$${tables.join('\n')}$$, E'\\n'))`;
    await sql(
      name,
      `SET lock_timeout = 500; SET session_replication_role = replica;
      SELECT format('DROP TABLE IF EXISTS %s CASCADE', id) FROM (${added}) AS added (id) \\gexec
      SELECT 1 / ((${SCHEMA}) = '${schema}')::int;
      ${tables.length > 0 ? `TRUNCATE ${tables.join()};` : ''}\n${rows}`,
    );
  }

  function snapshotOf(all: Contents[]): Snapshot {
    const snapshot = {
      async restore(): Promise<void> {
        const { isWritten, isBusy, names, next } = await survey();
        if (isBusy) throw new Error('A transaction is open.');
        if (!isWritten && last?.snapshot === snapshot) {
          // A sequence moves on even in a transaction that is rolled back.
          for (const { name, rows } of all.filter((each) => each.rows.includes('setval')))
            await sql(name, rows.match(/^SELECT pg_catalog\.setval\(.*/gm)?.join('\n') ?? '');
          last = { snapshot, next };
          return;
        }
        const added = names.filter((name) => !all.some((each) => each.name === name));
        for (const name of added) await sql('postgres', `DROP DATABASE ${quoted(name)} WITH (FORCE)`);
        await Promise.all(all.map(putBack));
        last = { snapshot, next: (await survey()).next };
      },
    };
    return snapshot;
  }

  return {
    initialise: () =>
      run([
        ...asOwner,
        programs.initdb ?? '',
        '-D',
        data,
        '-U',
        'postgres',
        '-A',
        'trust',
        '-E',
        'UTF8',
        '--locale=C.UTF-8',
        '--no-sync',
        '--wal-segsize=1',
      ]),
    command: () => [
      ...asOwner,
      ...[programs.postgres ?? '', '-D', data, '-p', String(port)],
      ...Object.entries(SETTINGS).map(([name, value]) => `--${name}=${value}`),
    ],
    ping: () => sql('postgres', 'SELECT 1'),
    async furnish() {
      const roles = new Set([user, process.env.USER ?? user].filter((name) => name !== 'postgres'));
      const making = [...roles].map((name) => `CREATE ROLE ${quoted(name)} SUPERUSER LOGIN`);
      await sql('postgres', [...making, ...(database === 'postgres' ? [] : [`CREATE DATABASE ${quoted(database)}`])].join(';\n'));
    },
    async snapshot() {
      const { isWritten, next, names } = await survey();
      const snapshot = last && !isWritten ? last.snapshot : snapshotOf(await Promise.all(names.map(contentsOf)));
      last = { snapshot, next };
      return snapshot;
    },
  };
}
