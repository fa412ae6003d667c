import { homedir } from "node:os";
import { join } from "node:path";

/** The variables that a program starts with, and the folders in which they have it keep its files. */
export interface Environment {
  env: Record<string, string | undefined>;
  home: string;
  xdg: Record<"cache" | "config" | "data" | "state", string>;
}

/** The environment that some variables describe. By default, riffloop's own. */
export function environmentFrom(env: Environment["env"] = Deno.env.toObject()): Environment {
  const home = env.HOME || homedir();
  const xdg = {
    cache: env.XDG_CACHE_HOME || join(home, ".cache"),
    config: env.XDG_CONFIG_HOME || join(home, ".config"),
    data: env.XDG_DATA_HOME || join(home, ".local/share"),
    state: env.XDG_STATE_HOME || join(home, ".local/state"),
  };
  return { env, home, xdg };
}

/** A path with `home` in place of a leading `~`. */
export function withHome(path: string, home: string): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}
