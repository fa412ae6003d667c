// Takes a project of each kind through `loop start`, confined, with its real tools and no --setup.
// A right fix must end Done and pass in a fresh clone, a wrong one must not, and the person's files and
// environments must be unchanged. It needs npm, micromamba, a C compiler and chromium.
import { join } from "node:path";
import { commitAll, project } from "../loop/project.ts";
import { installFromConda, installPackages } from "../support/install.ts";
import { run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { PROJECTS } from "./projects.ts";

const CONDA = ["python", "pip", "setuptools", "pytest", "uv", "poetry", "go-nocgo", "rust"];
const NPM = ["pnpm@12.31.0", "@yarnpkg/cli-dist@4.19.0", "bun@1.5.0"];

const [conda, npm] = await Promise.all([
  installFromConda("toolchains", CONDA),
  installPackages(NPM),
]);
const shared = scratch();
await run([join(conda, "python"), join(import.meta.dirname, "make_wheels.py"), shared.dir]);

/** No tool reaches a registry. */
const OFFLINE = {
  WHEELS: shared.dir,
  PIP_NO_INDEX: "1",
  PIP_FIND_LINKS: shared.dir,
  UV_OFFLINE: "1",
  UV_NO_INDEX: "1",
  UV_FIND_LINKS: shared.dir,
  CARGO_NET_OFFLINE: "true",
  CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER: "cc",
  GOPROXY: "off",
  GOCACHE: shared.path("go"),
  YARN_ENABLE_TELEMETRY: "0",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

const AGENT = `on_plan() {
  if [ "$LOOP_PHASE" = plan ]; then write_plan 1; else echo '<promise>BLOCKED</promise>'; fi
}
on_build() { env HOME="$PERSON" bash -e "$HOME/work" >&2 && mark; }`;

async function openProject({ files, folder = ".", prepare, venv }) {
  const loop = project({ agent: AGENT, files, proof: true, isOutOfReach: true });
  loop.remove("loop.sh");
  loop.home.remove("bin/python3");
  const active = venv?.replace("~", loop.person.dir);
  const path = [active && `${active}/bin`, loop.home.path("bin"), conda, join(npm, ".bin")];
  const env = {
    ...OFFLINE,
    LOOP_SANDBOX: "1",
    ...active && { VIRTUAL_ENV: active },
    PATH: [...path.filter(Boolean), Deno.env.get("PATH")].join(":"),
  };
  const sh = async (command) => {
    const { code, stdout, stderr } = await loop.shell(`cd ${folder} || exit; ${command}`, env);
    assert.equal(code, 0, `${command}\n${stdout}${stderr}`);
    return stdout;
  };
  await sh(prepare);
  await commitAll(loop);
  return Object.assign(loop, {
    sh,
    async start(name, { work, check }) {
      loop.home.write("work", work);
      const line = `loop start 'double() doubles, ${name}' --name ${name} --agent custom --yes`;
      const cwd = loop.path(folder);
      const result = await loop.riffloop(check ? `${line} --check ${check}` : line, { cwd, env });
      return { code: result.code, shown: result.stdout + result.stderr };
    },
    /** Every file of the checkout that is not riffloop's, and of the person's environments. */
    belongings: () =>
      sh(`find '${loop.dir}' ~/venv ~/.local/lib ~/.cache/pypoetry/virtualenvs \\( -name .git -o \
        -name loop.sh -o -name sessions -o -name working-records \\) -prune -o -type f \
        -exec cksum {} + 2>/dev/null | sort`),
  });
}

describe("loop start, with real tools", { concurrency: 2 }, () => {
  for (const [name, kind] of Object.entries(PROJECTS)) {
    it(name, async () => {
      const { source, fix, check, command = check, also = "", folder = ".", fresh } = kind;
      using loop = await openProject(kind);

      let before = await loop.belongings();
      const right = await loop.start("right", {
        work: `sed -i '${fix}' ${source}\n${also}`,
        check,
      });
      assert.equal(right.code, 0, right.shown);
      assert.ok(right.shown.includes(`${command} exits 0`), right.shown);
      assert.match(right.shown, /baseline .* failed/);
      assert.doesNotMatch(right.shown, /Warnings/);
      if (source.endsWith(".go")) assert.match(loop.prompt(1), /=== RUN/);
      assert.equal(await loop.belongings(), before);
      await loop.sh(`git clone -q -b riffloop/right '${loop.dir}' ~/clone && cd ~/clone/${folder} &&
        { ${fresh}; }`);

      // With the fix in the checkout, a gate that tested that would pass.
      await loop.sh(`sed -i '${fix}' ${source}`);
      before = await loop.belongings();
      const work = kind.wrong ?? `sed -i 's/+ 1/+ 2/' ${source}`;
      const wrong = await loop.start("wrong", { work, check });
      assert.equal(wrong.code, 3, wrong.shown);
      assert.match(wrong.shown, /verify_objective .* failed/);
      if (work.includes("node_modules")) assert.match(loop.prompt(5), /differs[^]*two\/index\.js/);
      await loop.riffloop("loop discard wrong");
      assert.equal(await loop.belongings(), before);
      if (!kind.isStale) await loop.sh(command);
    });
  }
});
