import { homedir } from "node:os";
import { relative } from "node:path";
import { run } from "./run.ts";
import { CACHE } from "./scratch.ts";

const NOBODY = "65534";

// Root's home is closed to others. In a mount namespace of its own, an open folder takes its place, with
// only the parts that hold the tests' programs.
const AS_NOBODY = `
  home=$1 parts=$2; shift 2
  here=$PWD; cd "$home" && mount -t tmpfs -o mode=755 tmpfs "$home" || exit
  for part in $parts; do
    mkdir -p "$home/$part" && mount --no-canonicalize --bind "./$part" "$home/$part" || exit
  done
  cd "$here" && exec setpriv --reuid=${NOBODY} --regid=${NOBODY} --clear-groups "$@"`;

/** The users that a test can run as. Only root can become another. */
export const USERS = Deno.uid() === 0 ? ["root", "an ordinary user"] : ["an ordinary user"];

/** Gives some folders to one of `USERS`, and returns the words that start a command as that user. */
export async function becoming(user, folders) {
  if (user === USERS[0]) return [];
  await run(["chown", "-hR", `${NOBODY}:${NOBODY}`, ...folders]);
  const parts = [CACHE, `${Deno.execPath()}/..`].map((path) => relative(homedir(), path))
    .filter((path) => !path.startsWith(".."));
  return ["unshare", "--mount", "sh", "-c", AS_NOBODY, "sh", homedir(), parts.join(" ")];
}
