/** What is to be run, and what is to confine it. */
import type { Grants } from '../verdict/verdict.ts';
import type { Tools } from './enclosure.ts';
import type { Scratch } from './scratch.ts';
import type { ServicePlan } from './service-plan.ts';
import { Snapshot } from './snapshot.ts';
import type { Toolchain } from './toolchain.ts';

export interface Sandbox {
  program: string;
  /** A sandbox shares the machine's loopback, so it is shut out of each port that was in use when it was set up. */
  takenPorts: number[];
}

/** How this machine isolates a project. Without tools there is only a copy at another path, which a sandbox may confine. */
export interface Method {
  tools: Tools | undefined;
  sandbox?: Sandbox;
  layer: 'overlay' | 'copy';
}

export interface Confinement {
  root: string;
  method: Method;
  grants: Grants;
  /** Corral's own folders, which stay out of sight even if they lie inside something that is shown. */
  hidden: string[];
  scratch: Scratch;
  /** Contents that stand in for the project's files in every launch. */
  unsaved: ReadonlyMap<string, Buffer>;
  /** What the project's own files are to hold, whatever is done to them meanwhile. */
  snapshot?: Snapshot | undefined;
  /** A folder with those files, which an overlay puts over the project. */
  snapshotFolder?: string | undefined;
  /** Variables of the user's shell that the tests see without a grant. */
  variables?: Record<string, string> | undefined;
  /** Whether processes run at low priority. */
  gentle: boolean;
}

export interface Launch {
  /** A shell command line. */
  command: string;
  /** Relative to the root. */
  folder: string;
  toolchain: Toolchain;
  /** Contents that stand in for the project's files, or are added to them, by path from the root. */
  files?: ReadonlyMap<string, Buffer>;
  /** When those were written, if not now. A cache that goes by that time then serves every launch of the same files. */
  writtenAt?: number;
  /** It writes to the cache that all cells share. */
  sharesCache?: boolean | undefined;
  env?: Record<string, string>;
  /** Changes to the plan of the project's services. False for what runs no test, and needs none. */
  services?: Partial<ServicePlan> | false;
}
