// The places outside its workspace where a confined program may write.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { cachesIn } from "../../../ecosystems/caches.ts";
import type { Adapter } from "../../../engines/adapter.ts";
import { BUILT_INS } from "../../../engines/built_ins.ts";
import { exists, namesIn } from "../../../files/exists.ts";
import { attempt, realPathOf } from "../../../files/stat.ts";
import type { OpenScript } from "../../../loop_script/hooks/open_script.ts";
import { type Environment, environmentFrom, withHome } from "../../../process/environment.ts";
import { isOnPath } from "../../../process/find_program.ts";
import { cannotStart } from "../../run/ending.ts";

/** Those that hold no data, the terminals, and the graphics cards. */
const HARMLESS_DEVICE = /^(null|zero|full|u?random|tty|ptmx|pts|mqueue|kvm|kfd|dri|nvidia.*)$/;

/** The paths in a script's `LOOP_WRITABLE`, in full. */
export function addedBy({ hooks, script }: OpenScript): string[] {
  const { home } = environmentFrom(script.env);
  return [...new Set(script.writable)].map((entry) => {
    const path = resolve(hooks.dir, withHome(entry, home));
    // What is not there yet will be made as a folder, which would be in the way of a file.
    if (exists(path) || !extname(path)) return path;
    throw cannotStart(`LOOP_WRITABLE names ${path}, which is not there. Make that file or folder.`);
  });
}

/** The temporary folders, the devices, the caches, the folders of some agents, and what is `added`. */
export function openSharedPlaces(
  env: Record<string, string>,
  { agents, added }: { agents: Adapter[]; added: string[] },
): string[] {
  const environment = environmentFrom(env);
  const foldersOf = (adapters: Adapter[]): string[] =>
    adapters.flatMap((adapter) => adapter.ownFolders?.(environment) ?? []);
  const caches = cachesIn(environment);
  const inUse = caches.filter(({ program }) => program && isOnPath(program, { baseEnv: env }));
  // A person's own command may well start one of the agents that riffloop knows.
  const others = agents.some(({ isCommand }) => isCommand) ? [...BUILT_INS.values()] : [];
  const wanted = [...added, ...foldersOf(agents), ...inUse.flatMap(({ paths }) => paths)];
  // Nothing can be made in the home folder later on. If it is read-only, the tool will say so.
  for (const folder of absolute(wanted)) attempt(() => Deno.mkdirSync(folder, { recursive: true }));
  return absolute([
    ...temporaryFolders(environment),
    ...devices(),
    ...wanted,
    ...foldersOf(others),
    ...[...agents, ...others].flatMap((adapter) => adapter.alsoWrites?.(environment) ?? []),
    ...caches.flatMap(({ paths }) => paths),
  ]).map(resolved);
}

/** A path without symlinks, even if its last parts are not there. */
export function resolved(path: string): string {
  return existsSync(path) ? realPathOf(path) : join(resolved(dirname(path)), basename(path));
}

function temporaryFolders({ env }: Environment): (string | undefined)[] {
  const usual = ["/tmp", "/var/tmp", "/dev/shm", "/private/var/folders"];
  return [...usual, tmpdir(), env.TMPDIR, env.XDG_RUNTIME_DIR];
}

/** Chromium's own sandbox writes to /proc. There and in /dev, only root could do harm. */
function devices(): string[] {
  if (Deno.uid() !== 0) return ["/dev", "/proc"];
  return namesIn("/dev").filter((name) => HARMLESS_DEVICE.test(name)).map((it) => `/dev/${it}`);
}

function absolute(paths: (string | undefined)[]): string[] {
  return paths.flatMap((path) => path && isAbsolute(path) ? path : []);
}
