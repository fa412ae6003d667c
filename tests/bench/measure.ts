import { run } from "../support/run.ts";

// Python reports the peak memory of its largest descendant: in KiB on Linux, and in bytes on macOS.
const PEAK = `import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))`;

/**
 * The median milliseconds of each job. The jobs take turns, so that a noisy moment hits them all.
 * A `selfTimed` job returns its own time, to leave out its setting up.
 */
export async function medians(jobs, { rounds = 21, selfTimed = false } = {}) {
  const times = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const started = performance.now();
      const result = await job();
      times[index].push(selfTimed ? result : performance.now() - started);
    }
  }
  return times.map(median);
}

export function median(times) {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

/** A row that compares one time with another. */
export function ratio(work, [time, base], limit) {
  const measured = `${(time / base).toFixed(2)}× (${time.toFixed(0)} ms, ${base.toFixed(0)} ms)`;
  return { work, measured, target: `at most ${limit}×`, ok: time <= base * limit };
}

/** A row on the megabytes that the largest process of a command takes. It must exit with `exit`. */
export async function peakMemory(work, { command, limit, exit = 0, ...options }) {
  const { stdout, stderr } = await run(["python3", "-c", PEAK, ...command], options);
  const [code, bytes] = stdout.split(" ").map(Number);
  if (code !== exit) throw new Error(`Cannot measure ${work}: exit ${code}. ${stderr}`);
  return {
    work: `peak memory of ${work}`,
    measured: `${(bytes / 1e6).toFixed(0)} MB`,
    target: `under ${limit} MB`,
    ok: bytes / 1e6 < limit,
  };
}
