/**
 * A folder for one call, removed afterwards. An agent started inside a project obeys its settings
 * files, and those can run commands, so agents are started here instead.
 */
export function emptyFolder(): { path: string } & Disposable {
  const path = Deno.makeTempDirSync({ prefix: "riffloop-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
