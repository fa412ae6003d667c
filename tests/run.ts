// `deno task test`. It runs `deno test` with the given arguments, and keeps all that the tests write in
// one temporary folder, which it removes afterwards.
import { existsSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { writeBundle } from "../lib/loop_script/launcher/bundle.ts";

// Left out unless an argument names them: the slow suites, and the pages that docs_test.ts runs.
const APART = [
  "tests/contract",
  "tests/github",
  "tests/install",
  "tests/kills",
  "tests/pages",
  "tests/toolchains",
  "docs",
  "README.md",
];
const RAM_DISK = "/dev/shm";

/** The tests write many small files, and run some. A container's RAM disk may allow neither. */
function isRamDiskUsable() {
  if (Deno.build.os !== "linux" || !existsSync(RAM_DISK)) return false;
  const { bavail, bsize } = statfsSync(RAM_DISK);
  const mounts = Deno.readTextFileSync("/proc/mounts");
  return bavail * bsize > 2 ** 31 && !new RegExp(` ${RAM_DISK} .*noexec`).test(mounts);
}

const ignored = APART.filter((path) => !Deno.args.some((arg) => arg.startsWith(path)));
const temp = Deno.makeTempDirSync({ dir: isRamDiskUsable() ? RAM_DISK : undefined });
// Some tests run as another user.
Deno.chmodSync(temp, 0o755);
// A real process starts sooner from a bundle, which is also what people install.
await writeBundle(join(temp, "riffloop"), "engine");
// Ctrl-C reaches the tests too. This process stays, to clear up.
Deno.addSignalListener("SIGINT", () => {});
const { code } = await new Deno.Command(Deno.execPath(), {
  args: ["test", "-A", "--no-check", "--doc", "--parallel", `--ignore=${ignored}`, ...Deno.args],
  env: {
    TMPDIR: temp,
    DENO_NO_UPDATE_CHECK: "1",
    RIFFLOOP_TEST_BUNDLE: join(temp, "riffloop/engine/mod.js"),
    XDG_STATE_HOME: join(temp, "state"),
    // One more than there are cores, since a test of a real timeout or kill leaves its core idle.
    DENO_JOBS: Deno.env.get("DENO_JOBS") ?? String(navigator.hardwareConcurrency + 1),
  },
}).spawn().status;
Deno.removeSync(temp, { recursive: true });
Deno.exit(code);
