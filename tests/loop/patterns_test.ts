import { ProtectedPaths } from "../../lib/loop/workspace/protection/protected_paths.ts";
import { FileTree } from "../../lib/loop/workspace/files/file_tree.ts";
import { run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const FILES = [
  "README.md",
  "docs/a.md",
  "src/a.test.ts",
  "src/.b/c.test.tsx",
  "src/(shop)/[id]/d.ts",
  "src/fixtures/e.json",
  "lib/f.js",
  "dist/a.test.ts",
  "venv/pyvenv.cfg",
  "venv/a.test.ts",
  "shared/check.sh",
  "tests/.a.py.swp",
];

const MATCHES = {
  "*.md": ["README.md"],
  "/*.md": ["README.md"],
  "*.test.ts": ["src/a.test.ts"],
  "**/*.test.{ts,tsx}": ["src/.b/c.test.tsx", "src/a.test.ts"],
  "{docs,lib}": ["docs/a.md", "lib/f.js"],
  "fixtures/": ["src/fixtures/e.json"],
  "e.json": ["src/fixtures/e.json"],
  "/lib": ["lib/f.js"],
  "./src/fix*": ["src/fixtures/e.json"],
  "src/(shop)/[id]": ["src/(shop)/[id]/d.ts"],
  "src/(shop)/**/*.ts": ["src/(shop)/[id]/d.ts"],
  "dist/*.ts": ["dist/a.test.ts"],
  "tests": ["tests/common/check.sh"],
  "tets/": [],
  "/**/none": [],
  "": [],
};

describe("ProtectedPaths", () => {
  for (const [entry, expected] of Object.entries(MATCHES)) {
    it(`reads "${entry}" as a person would mean it`, async () => {
      using folder = scratch({
        ...Object.fromEntries(FILES.map((it) => [it, ""])),
        ".gitignore": "dist\n",
      });
      const links = "ln -s ../shared tests/common; ln -s .. tests/up; ln -s ../tests shared/back";
      await run(["sh", "-c", `git init -q; ${links}`], { cwd: folder.dir });
      const { found, unmatched } = await ProtectedPaths.of(new FileTree(folder.dir), [entry]);
      assert.deepEqual([...found].sort(), expected);
      assert.deepEqual(unmatched, expected.length > 0 ? [] : [entry]);
    });
  }
});
