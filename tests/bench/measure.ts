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
