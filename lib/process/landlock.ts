// Confinement on Linux. Landlock binds the thread that asks for it, and all that this thread starts. So
// each set of places gets a thread of its own to start programs from, and riffloop itself stays free.
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { statOf } from "../files/stat.ts";
import { LandlockThread } from "./landlock_thread.ts";
import type { Confiner, Spawn } from "./spawn.ts";

/** From the kernel's headers. They are the same on x86-64 and on Arm. */
const [CREATE_RULESET, ADD_RULE] = [444n, 445n];
const [ASK_VERSION, PATH_BENEATH] = [1n, 1n];
const [O_PATH, O_CLOEXEC] = [0o10000000, 0o2000000];
const [WRITE_FILE, TRUNCATE] = [1n << 1n, 1n << 14n];
/** The rights to remove a file, to make one of each kind, and to move one between folders. */
const CHANGE_FOLDER = 0b11_1111_1111n << 4n;

const LIBC = {
  createRuleset: { name: "syscall", parameters: ["i64", "buffer", "i64", "i64"], result: "i32" },
  addRule: { name: "syscall", parameters: ["i64", "i64", "i64", "buffer", "i64"], result: "i32" },
  open: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
} as const;

/** Starts programs under Landlock. Disposing of it ends its threads. */
export class Landlock implements Confiner {
  readonly name = "Landlock";
  readonly #libc = libc();
  /** The rights that concern one file. Before version 3, truncating cannot be refused. */
  readonly #changeFile: bigint;
  readonly #threads = new Map<string, LandlockThread>();
  #spare?: LandlockThread;

  /** Throws if the kernel lacks it. */
  constructor() {
    const version = this.#libc.createRuleset(CREATE_RULESET, null, 0n, ASK_VERSION);
    if (version < 1) throw new Error("this system has no Landlock, or has it turned off");
    // Version 1 refuses every move between two folders, which few build tools can do without.
    if (version < 2) throw new Error("Landlock needs Linux 5.19 or later");
    this.#changeFile = version < 3 ? WRITE_FILE : WRITE_FILE | TRUNCATE;
  }

  warmUp(): void {
    this.#spare ??= new LandlockThread();
  }

  allowing(writable: string[]): Spawn {
    // A rule is for an inode, so a folder that has been made anew needs new rules.
    const places = writable.filter((path) => existsSync(path));
    const key = places.map((path) => `${statOf(path)?.ino} ${path}`).join("\0");
    const thread = this.#threads.getOrInsertComputed(key, () => {
      const unbound = this.#spare ?? new LandlockThread();
      this.#spare = undefined;
      return unbound.bind(this.#rulesFor(places));
    });
    return (command, options) => thread.spawn(command, options);
  }

  [Symbol.dispose](): void {
    for (const thread of [this.#spare, ...this.#threads.values()]) thread?.[Symbol.dispose]();
    this.#threads.clear();
  }

  /** The file descriptor of a set of rules. */
  #rulesFor(writable: string[]): number {
    const { createRuleset, addRule, open, close } = this.#libc;
    const all = this.#changeFile | CHANGE_FOLDER;
    const rules = createRuleset(CREATE_RULESET, new BigUint64Array([all]), 8n, 0n);
    for (const path of writable) {
      const place = open(Buffer.from(`${path}\0`), O_PATH | O_CLOEXEC);
      if (place < 0) continue;
      const rights = statOf(path)?.isDirectory ? all : this.#changeFile;
      const rule = new BigUint64Array([rights, BigInt(place)]);
      addRule(ADD_RULE, BigInt(rules), PATH_BENEATH, rule, 0n);
      close(place);
    }
    return rules;
  }
}

let opened: Deno.DynamicLibrary<typeof LIBC> | undefined;

function libc(): Deno.DynamicLibrary<typeof LIBC>["symbols"] {
  return (opened ??= Deno.dlopen("libc.so.6", LIBC)).symbols;
}
