import { shellWord } from "../../lib/text/phrases.ts";
import { guarded } from "../sandbox/project.ts";
import { becoming, USERS } from "../support/ordinary_user.ts";
import { assert, describe, it } from "../support/testing.ts";

// The browser can resolve no name, so not even its own errands leave the machine. Only root has to
// turn its sandbox off.
const objective = `[ "$(id -u)" != 0 ] || local own=--no-sandbox
  chromium --headless $own --disable-gpu --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom page.html |
    grep -x '.*<body>42</body>.*'`;
const agent =
  `build() { echo '<body><script>document.body.textContent = 6 * 7</script>' | tr -d '\\n' >page.html; mark; }`;

describe("a confined check that drives Chromium", () => {
  for (const user of USERS) {
    it(`fails before the work and passes after it, as ${user}`, async () => {
      using loop = await guarded({ objective, agent, proof: true, files: { "page.html": "" } });
      const become = await becoming(user, [loop.dir, loop.home.dir, loop.person.dir]);
      const line = [...become, "bash", "loop.sh", "custom"].map(shellWord).join(" ");
      const { code, stdout, stderr } = await loop.shell(line, {
        LOOP_SANDBOX: "1",
        LOOP_BRANCH: "night",
      });
      assert.equal(code, 0, stdout + stderr);
      assert.match(stdout, /baseline .* failed/);
    });
  }
});
