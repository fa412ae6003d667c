const SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;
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
  const ignored = isHangUpIgnored() && "SIGHUP";
  for (const signal of Object.keys(SIGNALS) as (keyof typeof SIGNALS)[]) {
    Deno.addSignalListener(signal, () => {
      if (signal === ignored) return;
      const interrupted = new Interrupted(signal);
      controller.abort(interrupted);
      setTimeout(() => Deno.exit(interrupted.exitCode), GRACE_MILLISECONDS);
    });
  }
  return controller.signal;
}

/** Listening for any signal undoes `nohup`. Only a child, which inherits that setting, can tell. */
function isHangUpIgnored(): boolean {
  return new Deno.Command("/bin/sh", { args: ["-c", "kill -HUP $$"] }).outputSync().success;
}
