/** Why a file operation failed, in plain words and without the absolute path that Deno adds. */
export function diskCause(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/ \(os error \d+\).*/s, "").replace(/^./, (first) => first.toLowerCase());
}
