const SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;
const GRACE_MILLISECONDS = 5000;

/** The person, or the system, told riffloop to stop. */
export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: keyof typeof SIGNALS = "SIGINT") {
    super("Stopped.");
    this.exitCode = 128 + SIGNALS[signal];
  }
}

/** Aborts on Ctrl-C, a kill or a closed terminal, so that engines are ended before riffloop is. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of Object.keys(SIGNALS) as (keyof typeof SIGNALS)[]) {
    Deno.addSignalListener(signal, () => {
      const interrupted = new Interrupted(signal);
      controller.abort(interrupted);
      setTimeout(() => Deno.exit(interrupted.exitCode), GRACE_MILLISECONDS);
    });
  }
  return controller.signal;
}
