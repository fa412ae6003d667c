// A script of format 1, or looprinter's, carries an engine of its own below its SETUP marker. It is
// patched as any other is, as far as that engine can follow, and `loop upgrade` replaces the engine.

/** The hash of each top-level statement in the engine of format 1, as it was shipped. */
const SHIPPED = `
  fa79aef7 1c1cd26b 2209c822 0341852a 42bb23ad 2becde79 fd675bf2 93fa8201 cbf4d21d 61e335a8
  e3b99b75 4fec24d1 13a90704 34edb97d e4910903 2804505e 14b033cd 730f6f46 95d94e0f 7c202321
  551487f3 dd7b396e bddf66bc a23861e5 f19ffc09 3d1915ed d01f210f 93d65ff6 fc68b609 728e5101
  e556ff30 56d219c4 d79c594c edf3d74c 43d9826d d6caf662 bfc2bc6b 62de44b4 a9eecae5 64f50601
  abde5095 73c34c6b 4a827ddf fb6510e7 d71932dd 9872990b 952ac7f3
`;

/** The format that a script states, or 0 if it states none. */
export function formatOf(script: string): number {
  // The last is the engine's own, whatever a prompt above it says.
  return Number([...script.matchAll(/^# riffloop loop format: (\d+)/gm)].at(-1)?.[1] ?? 0);
}

/** Whether a script runs by itself, where one of today's starts riffloop. */
export function hasOwnEngine(script: string): boolean {
  return formatOf(script) < 2;
}

/** Whether a script's engine acts on a setting, hook or signal. Its own can only if it names that. */
export function engineKnows(
  { source, engineStart }: { source: string; engineStart: number },
  name: string,
): boolean {
  const engine = source.slice(engineStart);
  return !hasOwnEngine(engine) || engine.includes(name);
}

/** Whether the statement with this hash is one that riffloop wrote, whose job today's engine does. */
export function wasShipped(hash: string): boolean {
  return SHIPPED.includes(hash);
}

/** The text that format 1 fingerprinted for a prompt: all of the template's, with its generated `block`. */
export function wholePrompt(
  template: string,
  { name, block }: { name: string; block: string },
): string {
  const opening = new RegExp(`^${name}\\(\\) \\{\\n[^]*?(?=^\\}$)`, "m").exec(template)?.[0];
  return `${opening}  ${block}\n}`;
}
