// A thread that binds itself by Landlock, and then starts programs for lib/process/landlock.ts. Its name
// is the file descriptor of its rules.
const [SET_NO_NEW_PRIVS, RESTRICT_SELF] = [38, 446];
const { prctl, syscall, close } = Deno.dlopen("libc.so.6", {
  prctl: { parameters: ["i32", "u64", "u64", "u64", "u64"], result: "i32" },
  syscall: { parameters: ["i64", "i64", "i64"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
}).symbols;

const rules = Number(self.name);
// The kernel binds only a thread that has given up gaining privileges, as sudo would.
const isBound = prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0) === 0 && syscall(RESTRICT_SELF, rules, 0) === 0;
close(rules);

self.onmessage = async ({ data: { command: [program, ...args], options }, ports: [port] }) => {
  try {
    if (!isBound) throw new Error("Landlock refused the rules. To do without, set LOOP_SANDBOX=0.");
    const { pid, stdin, stdout, stderr, status } = new Deno.Command(program, { ...options, args }).spawn();
    port.postMessage({ child: { pid, stdin, stdout, stderr } }, [stdin, stdout, stderr]);
    port.postMessage({ status: await status });
  } catch (error) {
    port.postMessage({ error });
  }
};
