/** The format of the loop.sh that this release writes, and the newest that it knows. */
export const LOOP_FORMAT = 1;

/** The format that a script's engine states. A looprinter engine states none. */
export function formatOf(script: string): number | undefined {
  // The last is the engine's own, whatever a prompt above it says.
  const stated = [...script.matchAll(/^# riffloop loop format: (\d+)/gm)].at(-1);
  return stated && Number(stated[1]);
}
