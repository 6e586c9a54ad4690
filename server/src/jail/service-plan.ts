/** What Corral tells the supervisor of a jail's services, and what it may ask of it. Types and names only. */
export const SERVICE_NAMES = ['postgres', 'mysql', 'redis'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export const USUAL_PORTS = { postgres: 5432, mysql: 3306, redis: 6379, mongodb: 27_017 };

/** Begins each complaint of the supervisor, so that it is never taken for a test's failure. */
export const SERVICE_FAILED = 'corral-services: ';

export interface Database {
  use: ServiceName;
  port: number;
  user: string;
  database: string;
  /** By their usual names, the paths of its server and its tools. */
  programs: Record<string, string>;
}

export interface ServicePlan {
  databases: Database[];
  /** Each is ready once its port answers. */
  commands: { run: string; port: number }[];
  /** Each of these ports leads to a Unix socket. */
  bridges: { port: number; socket: string }[];
  /** Where commands run. */
  folder: string;
  /** Data to start from. Without it each database is made anew. */
  template?: string | undefined;
  setup?: string | undefined;
  /** Where to leave the data after the set-up, and end. Otherwise it prints "ready", and serves. */
  keepIn?: string | undefined;
  /** Where Corral listens, if it has requests. */
  control?: string | undefined;
}

/** With `isForked`, a connection that is open would be shared by the forks, so the data cannot be gone back to. */
export type ServiceRequest = { save: string; isForked: boolean } | { restore: string };

/** A save is `same` if nothing was written since the last request. After `failed`, only a new jail has known data. */
export type ServiceReply = 'same' | 'done' | 'failed';
