/** The allow-list of what a jail shows, in the order in which it is mounted. */
import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { compareText, unique } from '../support/collections.ts';
import { isInside } from './paths.ts';

export type Mount =
  | { kind: 'read-only' | 'writable' | 'link'; source: string; target: string }
  /** `source`, then the files of `snapshot`, and on top the changes in `layer`'s `upper` folder. */
  | { kind: 'overlay'; source: string; target: string; layer: string; snapshot?: string | undefined }
  | { kind: 'empty'; target: string };

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store', '/sys/devices/system/cpu'];
const PUBLIC_SETTINGS =
  /^(alternatives|ld\.so\..*|localtime|timezone|os-release|debian_version|mime\.types|protocols|services|fonts|ca-certificates|crypto-policies|locale\.alias|perl|python[\d.]*|java-.*|chromium.*)$/;
const CERTIFICATES = ['/etc/ssl/certs', '/etc/ssl/openssl.cnf', '/etc/ssl/cert.pem', '/etc/pki/ca-trust', '/etc/pki/tls/certs'];

let system: Mount[] | undefined;

export function systemMounts(): Mount[] {
  const settings = (): string[] =>
    readdirSync('/etc')
      .filter((name) => PUBLIC_SETTINGS.test(name))
      .map((name) => `/etc/${name}`);
  return (system ??= [...SYSTEM_FOLDERS, ...settings(), ...CERTIFICATES]
    .filter((path) => existsSync(path))
    .map((path) =>
      lstatSync(path).isSymbolicLink() && path !== '/etc/localtime'
        ? { kind: 'link', source: readlinkSync(path), target: path }
        : { kind: 'read-only', source: path, target: path },
    ));
}

/** Those of the paths that need a mount of their own: they exist, and neither `shown` nor another of them holds them. */
export function outermost(paths: string[], shown: string[]): string[] {
  const kept = [...shown];
  for (const path of unique(paths).sort(compareText)) {
    if (existsSync(path) && !kept.some((folder) => isInside(path, folder))) kept.push(path);
  }
  return kept.slice(shown.length);
}

/** A toolchain is never a reason to show the whole home directory. */
export function sparesHome(path: string): boolean {
  return !isInside(homedir(), path);
}

/** Parents before children, so that no mount hides another. */
export function inMountOrder(mounts: Mount[]): Mount[] {
  return mounts.toSorted((a, b) => a.target.split('/').length - b.target.split('/').length);
}
