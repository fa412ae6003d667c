import script from "../../templates/engines/reaper.sh" with { type: "text" };

/** A separate process that ends an engine's process tree, even if riffloop is killed outright. */
export interface Reaper {
  /** Names the engine, which must lead a process group. */
  watch(pid: number): Promise<void>;
  /** Ends whatever is left of the tree, and resolves when it is gone. */
  reap(): Promise<void>;
}

/** Starts a reaper. It has its own session, so the Ctrl-C that ends riffloop does not reach it. */
export function startReaper(): Reaper {
  const reaper = new Deno.Command("/bin/sh", {
    args: ["-c", script, "riffloop-reaper"],
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${Deno.env.get("PATH")}` },
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  reaper.ref();
  const lifeline = reaper.stdin.getWriter();
  let reaped: Promise<unknown> | undefined;
  return {
    watch: (pid) => lifeline.write(new TextEncoder().encode(`${pid}\n`)).catch(() => {}),
    reap: async () => void await (reaped ??= Promise.allSettled([lifeline.close(), reaper.status])),
  };
}
