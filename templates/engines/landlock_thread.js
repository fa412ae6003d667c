// A thread that binds itself by Landlock, and then starts programs for lib/process/landlock_thread.ts.
const [SET_NO_NEW_PRIVS, RESTRICT_SELF] = [38, 446];
const { prctl, syscall, close } = Deno.dlopen("libc.so.6", {
  prctl: { parameters: ["i32", "u64", "u64", "u64", "u64"], result: "i32" },
  syscall: { parameters: ["i64", "i64", "i64"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
}).symbols;

// Deno loads these when they are first named. Now, nobody is waiting for that.
const { Command } = Deno;
new TransformStream();

let isBound = false;

/** What has not ended yet of each program, by a name such as "123 stdout". */
const parts = new Map();

function take(name) {
  const part = parts.get(name);
  parts.delete(name);
  return part;
}

const JOBS = {
  bind(rules) {
    // The kernel binds only a thread that has given up gaining privileges, as sudo would.
    isBound = prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0) === 0 && syscall(RESTRICT_SELF, rules, 0) === 0;
    close(rules);
  },
  spawn([program, ...args], options) {
    if (!isBound) throw new Error("Landlock refused the rules. To do without, set LOOP_SANDBOX=0.");
    const { pid, stdin, stdout, stderr, status } = new Command(program, { ...options, args }).spawn();
    parts.set(`${pid} status`, status).set(`${pid} stdin`, stdin.getWriter());
    parts.set(`${pid} stdout`, stdout.getReader()).set(`${pid} stderr`, stderr.getReader());
    return pid;
  },
  status: take,
  write: (name, bytes) => parts.get(name).write(bytes),
  close: (name) => take(name).close(),
  cancel: (name) => take(name)?.cancel(),
  async read(name) {
    const { value, done } = await parts.get(name).read();
    if (done) take(name);
    return value;
  },
};

self.onmessage = async ({ data: { id, job, args } }) => {
  try {
    const result = await JOBS[job](...args);
    self.postMessage({ id, result }, result?.buffer ? [result.buffer] : []);
  } catch (error) {
    self.postMessage({ id, error });
  }
};
