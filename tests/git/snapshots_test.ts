import * as fc from "fast-check";
import { repositoryOf } from "../../lib/git/repository.ts";
import { isStamp } from "../../lib/git/snapshot_store.ts";
import { Snapshots } from "../../lib/git/snapshots.ts";
import { until } from "../support/processes.ts";
import { PYTHON, run, start } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

/** Snapshots of the folder app/. `setUp` is shell, which may make a repository there. */
async function folderWith(files, setUp = "true") {
  const folder = scratch({ "app/.keep": "", ...files });
  const dir = folder.path("app");
  const env = { PATH: Deno.env.get("PATH"), HOME: folder.dir };
  async function sh(command) {
    const { code, stdout, stderr } = await run(["sh", "-c", command], {
      cwd: dir,
      clearEnv: true,
      env,
    });
    assert.equal(code, 0, stderr);
    return stdout.trim();
  }
  await sh(setUp);
  const options = {
    store: folder.path("store"),
    repository: await repositoryOf(dir),
    baseEnv: env,
  };
  const snapshots = new Snapshots(dir, options);
  async function textsIn(tree) {
    const versions = await snapshots.filesIn(tree);
    const texts = await snapshots.readTexts(versions.values());
    return Object.fromEntries([...versions].map(([path, version]) => [path, texts.get(version)]));
  }
  const changed = async (from, to) => (await snapshots.diff(from, to)).map(({ path }) => path);
  return Object.assign(folder, { sh, snapshots, textsIn, changed });
}

const COMMIT = "git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Start";

describe("Snapshots", () => {
  it("hold each file as it was, whatever it is called and whatever is done to it next", async () => {
    const names = [
      "a",
      "a/b",
      "d/e/f",
      ' "x"\n\\',
      "-é*",
      ":(glob)y",
      "../up",
      ".git/config",
      "git~1",
    ];
    const text = fc.constantFrom("", "one\n", "two\r\n", "\ufeff\0");
    const state = fc.dictionary(fc.constantFrom(...names), text)
      .filter((files) => !("a" in files && "a/b" in files));
    const property = fc.asyncProperty(
      fc.array(state, { minLength: 3, maxLength: 3 }),
      async (states) => {
        using folder = await folderWith({});
        const trees = [];
        for (const files of states) {
          await folder.sh("rm -rf ./* ../up .git");
          for (const [name, content] of Object.entries(files)) folder.write(`app/${name}`, content);
          trees.push(await folder.snapshots.take({ files: names }));
        }
        for (const [at, tree] of trees.entries()) {
          assert.deepEqual(await folder.textsIn(tree), {
            ...states[at],
          });
        }
        const differing = names.filter((name) => states[0][name] !== states[2][name]);
        assert.deepEqual((await folder.changed(trees[0], trees[2])).sort(), differing.sort());
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it("keep the bytes on disk, and see a change, under any settings", async () => {
    using folder = await folderWith(
      { "app/a.txt": "$Id$\r\n", "app/.gitattributes": "* text ident filter=caps\n" },
      `git config --global core.autocrlf true; git config --global core.ignoreStat true
      git config --global filter.caps.clean 'tr a-z A-Z'; git init -q; ${COMMIT}`,
    );
    const before = await folder.snapshots.take({ files: ["a.txt"] });
    await folder.sh("cp -p a.txt ../old; printf '$Id:\\r\\n' >a.txt; touch -r ../old a.txt");
    assert.deepEqual(
      await folder.changed(before, await folder.snapshots.take({ files: ["a.txt"] })),
      [
        "a.txt",
      ],
    );
    assert.deepEqual(await folder.textsIn(before), { "a.txt": "$Id$\r\n" });
  });

  for (const format of ["sha1", "sha256"]) {
    it(`make no second copy of what a repository has, and add nothing to it: ${format}`, async () => {
      using folder = await folderWith(
        { "app/old": "old" },
        `git init -q --object-format=${format}; ${COMMIT}`,
      );
      folder.write("app/new", "new");
      const theirs = await folder.sh("git count-objects; cksum .git/index");
      const tree = await folder.snapshots.take({ files: ["old", "new"] });
      assert.deepEqual(await folder.textsIn(tree), { old: "old", new: "new" });
      assert.match(await folder.sh("git --git-dir=../store count-objects"), /^2 objects/);
      assert.equal(await folder.sh("git count-objects; cksum .git/index"), theirs);
    });
  }

  it("follow links, and reach into another repository", async () => {
    const files = { "shared/a": "1", "app/sub/b": "2" };
    using folder = await folderWith(files, "git init -q sub; ln -s ../shared tests; ln -s sub/b c");
    const paths = ["tests/a", "sub/b", "c"];
    const before = await folder.snapshots.take({ files: paths });
    assert.deepEqual(await folder.textsIn(before), { "tests/a": "1", "sub/b": "2", c: "2" });
    await folder.sh("echo | tee ../shared/a sub/b");
    assert.deepEqual(await folder.changed(before, await folder.snapshots.take({ files: paths })), [
      "c",
      "sub/b",
      "tests/a",
    ]);
  });

  it("have only a stamp of a large file, and of one that has a mark", async () => {
    using folder = await folderWith({ "app/large": "x".repeat(2 ** 20 + 1), "app/small": "" });
    const take = () =>
      folder.snapshots.take({
        files: ["large"],
        marks: new Map([["small", folder.read("app/small")]]),
      });
    const before = await take();
    assert.ok([...(await folder.snapshots.filesIn(before)).values()].every(isStamp));
    assert.equal(await take(), before);
    await folder.sh("echo | tee -a large small");
    assert.deepEqual((await folder.changed(before, await take())).sort(), ["large", "small"]);
  });

  it("are taken while a file is being written", async () => {
    using folder = await folderWith({ "app/a": "1", "app/db": "x".repeat(900_000) });
    const writes =
      "import os\nf = open('db', 'r+b', 0)\nwhile True: f.seek(800000); f.write(os.urandom(8))";
    const { child, done } = start([PYTHON, "-c", writes], { cwd: folder.path("app") });
    await until(() => !/^x*$/.test(folder.read("app/db")));
    const tree = await folder.snapshots.take({ files: ["a", "db"] }).finally(() => child.kill());
    await done;
    assert.equal((await folder.textsIn(tree)).a, "1");
  });

  it("can be put together from others, and pruned", async () => {
    using folder = await folderWith({
      "app/a": "1",
      "app/b": "2",
      "app/large": "x".repeat(2 ** 21),
    });
    const { snapshots } = folder;
    const first = await snapshots.take({ files: ["a", "b", "large"] });
    const [a, text] = [(await snapshots.filesIn(first)).get("a"), await snapshots.addText("3")];
    const mixed = await snapshots.compose(new Map([["a", null], ["c/d", text]]), first);
    await snapshots.take({ files: ["large"] });
    await snapshots.keepOnly([mixed]);
    assert.deepEqual(await folder.textsIn(mixed), { b: "2", "c/d": "3", large: undefined });
    assert.deepEqual([...await snapshots.readTexts([a, text])], [[text, "3"]]);
  });
});
