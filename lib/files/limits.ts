const MIB = 1024 * 1024;

/** The largest input of each kind, in bytes. docs/formats.md states the same figures. */
export const LIMITS = {
  reply: 2 * MIB,
  context: MIB,
  data: MIB,
  json: 16 * MIB,
  script: MIB,
  report: 64 * MIB,
  log: 100 * MIB,
} as const;

/** A limit as a message gives it. */
export function inMebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
