/** What riffloop needs of a program that has started. */
export interface Child extends Pick<Deno.ChildProcess, "pid" | "stdin" | "status"> {
  stdout: ReadableStream<Uint8Array>;
  stderr: ReadableStream<Uint8Array>;
}

/** A way to start a program. */
export type Spawn = (command: string[], options: Deno.CommandOptions) => Child | Promise<Child>;

/** A way to keep programs from writing anywhere but in some places. */
export interface Confiner extends Disposable {
  /** What the system calls it. */
  name: string;
  /** Begins any slow preparation, so that the first program need not wait for it. */
  warmUp?(): void;
  /** How to start a program that may write only to these files and folders. None has a symlink. */
  allowing(writable: string[]): Spawn;
}

/** Starts a program with all of riffloop's own permissions. */
export function spawnFreely([program, ...args]: string[], options: Deno.CommandOptions): Child {
  const child = new Deno.Command(program!, { ...options, args }).spawn();
  child.ref();
  return child;
}
