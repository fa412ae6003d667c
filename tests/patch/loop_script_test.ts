import { InputError } from "../../lib/errors.ts";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FULL, looprinter, project } from "./project.ts";

const SETUP = /^# SETUP.*/m;

describe("a script's layout", () => {
  const accepted = [
    [SETUP, "# SETUP"],
    [SETUP, "# SETUP - a plain dash"],
    [SETUP, "# ===== SETUP ====="],
    [SETUP, "#═══ SETUP — framed ═══"],
    [SETUP, "<old>\n# SETUP the db\n# SETUP-only notes\n# VERIFY OBJECTIVES\n# setup"],
    [SETUP, "<old>\nf() {\n# VERIFY\n  :\n}\n: <<'X'\n# PROMPTS\nX\na='\n# ENGINE\n'"],
    ["gen_plan_prompt() {", "function gen_plan_prompt\n{"],
    ["PROMPT_EOF\n}\n\ngen_replan", "PROMPT_EOF\n    return 0\n}\n\ngen_replan"],
    ['KEY_OBJECTIVE="TODO', 'readonly KEY_OBJECTIVE="TODO'],
  ];
  for (const [old, text] of accepted) {
    it(`may have ${JSON.stringify(text)}`, async () => {
      using folder = project({ "loop.sh": looprinter });
      folder.replace(old, text);
      await folder.interview(FULL);
      assert.match(await folder.call("gen_plan_prompt"), /covers all regions.*summary\.md/s);
    });
  }

  // An edit, the refusal, and the text of the line that it names.
  const refused = [
    [SETUP, "# SETUP the db", /"# SETUP" marker is missing after line (\d+)/, "# VERIFY OBJECTIVE"],
    [SETUP, "<old>\n# PROMPTS - more", /line (\d+) repeats the "# PROMPTS" marker/, "- more"],
    [/# SETUP[^]*# ENGINE/, "# ENGINE\n# SETUP", /"# ENGINE" marker on line (\d+) must/, "ENGINE"],
    [SETUP, "<old>\nverify() { :; }", /lines \d+ and (\d+) both define verify/, "{ :; }"],
    [SETUP, "<old>\ngen_e2e_prompt() { :; }", /line (\d+) defines gen_e2e_prompt outside/, "e2e"],
    ["gen_build_prompt() {", "other() {", /from line (\d+), does not define gen_build/, "PROMPTS"],
    ["POST_PHASES=()", "a=1; <old>", /POST_PHASES shares line (\d+)/, "a=1"],
    [/^gen_plan_prompt[^]*?\n\}/m, "gen_plan_prompt() { :; }", /line (\d+), has no room/, "plan"],
    [
      /\$\{#errors\[@\]\} -[eg][qt] 0 \]\]; then$/gm,
      "-n x ]]; then",
      /line (\d+), has no pl/,
      "verify",
    ],
    ['    BUILD_ERRORS=""\n', "# === DELIVERABLE CHECKS\n", /line (\d+) would come after/, "DELIV"],
    ["    # Tell", "# >>> from the interview\n#", /line (\d+) is out of place/, ">>>"],
    ["setup\nfor", "setup\nfi\nfor", /line (\d+)/, "fi"],
    [/\n/g, "\r\n", /line (\d+) has a Windows line end \(CRLF\)/, "#!"],
    ["#!", "\ufeff#!", /line (\d+) starts with a byte order mark/, "#!"],
  ];
  for (const [old, text, message, line] of refused) {
    it(`is refused with ${message}`, async () => {
      using folder = project({ "loop.sh": looprinter });
      folder.replace(old, text);
      const error = await planPatch(folder.file, FULL).catch((error) => error);
      assert.ok(error instanceof InputError, String(error));
      assert.match(error.message, message);
      assert.ok(folder.script().split("\n")[message.exec(error.message)[1] - 1].includes(line));
    });
  }

  it("is refused if it is some other script, or of a newer format", async () => {
    using folder = project({ "loop.sh": "echo hello\n" });
    await assert.rejects(planPatch(folder.file, FULL), /not one of riffloop's.*--file/);
    folder.write("loop.sh", `${looprinter}# riffloop loop format: 3\n`);
    await assert.rejects(planPatch(folder.file, FULL), /format, 3, is newer/);
  });
});
