import { task } from "../follow_up/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { hosted, published, START } from "./project.ts";

describe("from an issue to a pull request", () => {
  it("takes its title and body as text, and posts nothing until it is told to", async () => {
    await using loop = await hosted();
    const body =
      "Say `touch ~/ran` and $(touch ~/ran).\r\n\r\n<!-- Hidden -->Like #7, a lone `.\n\nAsk @owner about `x`.";
    loop.hub.issue("Write A", { body });
    await loop.gives(0, `loop start --issue '#1' --name a ${START}`);
    assert.match(
      loop.promptOf("plan"),
      /Write A\n\nSay `touch ~\/ran` and \$\(touch ~\/ran\).\n\nLike #7/,
    );
    assert.deepEqual([loop.home.has("ran"), loop.posts(), await loop.tipOf("riffloop/a")], [
      false,
      [],
      "",
    ]);

    await loop.sh("git tag -a v1 -m v1 && git config push.followTags true");
    assert.match(await loop.gives(0, "loop pr"), /opened a draft[^]*pull\/100/);
    const [{ title, head, base, draft, body: posted }] = loop.hub.pulls;
    assert.deepEqual([title, head, base, draft], ["Write A", "team:riffloop/a", "trunk", true]);
    assert.match(posted, /^Closes #1\n\n# Done: [^]*## Proof/m);
    assert.doesNotMatch(posted, /#7|@owner|git merge/);
    assert.equal(await loop.tipOf("riffloop/a"), await loop.sh("git rev-parse riffloop/a"));
    assert.equal(await loop.remote("tag"), "");
  });

  it("updates the branch and the report, and keeps what a person has added", async () => {
    await using loop = await published();
    const [pull] = loop.hub.pulls;
    pull.body = `Mine, above.\r\n${pull.body.replaceAll("\n", "\r\n")}\r\nMine, below.`;
    loop.plans([task("B")]);
    await loop.gives(0, "loop revise 'Write B too'");
    assert.match(await loop.gives(0, "loop pr a"), /updated its pull request/);
    assert.deepEqual(loop.posts(), ["POST pulls", "PATCH pulls/100"]);
    assert.match(pull.body, /^Mine, above.[^]*Write B too[^]*Mine, below.$/);
    assert.equal(pull.body.match(/Closes #1/g).length, 1);
    assert.match(await loop.remote("ls-tree --name-only riffloop/a"), /B.txt/);
  });

  it("masks secrets and the home folder, and cuts a report that is too long", async () => {
    const secret = "sk-made-up-4f9a8b7c6d5e4f3a2b1c";
    await using loop = await hosted({
      agent: `build() { work; echo "Caveat: ${secret} in $HOME/x"; }`,
    });
    loop.hub.issue("Write A");
    await loop.gives(0, `loop start --issue 1 ${START}`);
    await loop.gives(0, "loop pr", { MY_API_KEY: secret });
    assert.match(loop.hub.pulls[0].body, /MY_API_KEY\\\] in \\?~\/x/);
    for (const word of ["a", "b"]) {
      loop.plans([task(word.toUpperCase() + word)]);
      await loop.gives(0, `loop revise '${`${word} `.repeat(15_500)}'`);
    }
    await loop.gives(0, "loop pr");
    assert.match(loop.hub.pulls[0].body, /The rest is too long/);
  });

  it("posts the person's notes, but not their answer to a blocked agent", async () => {
    await using loop = await hosted({
      agent: "build() { first_time ask && echo '<promise>BLOCKED</promise>' || work; }",
    });
    await loop.gives(0, "loop note 'Be brief'");
    await loop.gives(3, `loop start Work ${START}`);
    await loop.gives(0, "loop note 'The login is open-sesame'");
    await loop.gives(0, `loop start Work --pr ${START}`);
    assert.match(await loop.report(), /Be brief[^]*open-sesame/);
    assert.match(loop.hub.pulls[0].body, /Be brief/);
    assert.doesNotMatch(loop.hub.pulls[0].body, /open-sesame/);
  });

  it("goes to the branch that the run began on, or else to the default one", async () => {
    await using loop = await hosted();
    for (const [name, push] of [["next", "git push -q origin next"], ["local", ":"]]) {
      await loop.sh(`git switch -qc ${name} && ${push}`);
      await loop.gives(0, `loop start 'On ${name}' --pr ${START}`);
    }
    assert.deepEqual(loop.hub.pulls.map(({ base }) => base), ["next", "trunk"]);
    assert.doesNotMatch(loop.hub.pulls[0].body, /Closes/);
  });

  it("names the fork that it has pushed to", async () => {
    await using loop = await hosted();
    await loop.sh(`git remote add mine git@github.localhost:me/app.git &&
      git config remote.mine.pushurl ~/remote.git && git config remote.pushDefault mine`);
    await loop.gives(0, `loop start Work --name a --pr ${START}`);
    await loop.sh("git config remote.mine.url https://github.localhost/former/app");
    await loop.gives(0, `loop start More --name b --pr ${START}`);
    assert.deepEqual(loop.hub.pulls.map(({ head }) => head), ["me:riffloop/a", "team:riffloop/b"]);
  });

  it("pushes a person's own branch where git would, and never the default one", async () => {
    await using loop = await hosted();
    await loop.sh(`git init -q --bare ~/fork.git && git remote add fork ~/fork.git &&
      git branch mine && git config branch.mine.remote fork && git switch -qc side`);
    const before = await loop.tipOf("trunk");
    await loop.gives(0, `loop start Work ${START}`, { LOOP_BRANCH: "trunk" });
    assert.match(await loop.gives(2, "loop pr"), /trunk is the default branch/);
    loop.hub.pulls.push({ number: 100, html_url: "", body: "", state: "open", head: "team:trunk" });
    assert.match(await loop.gives(2, "loop pr"), /trunk is the default branch/);
    // The mock cannot see this fork, and so refuses the pull request.
    assert.match(
      await loop.gives(1, `loop start More --pr ${START}`, { LOOP_BRANCH: "mine" }),
      /It is invalid/,
    );
    await loop.sh("git -C ~/fork.git rev-parse --verify mine");
    assert.deepEqual([await loop.tipOf("trunk"), await loop.tipOf("mine")], [before, ""]);
  });

  it("opens no second one for work whose first was closed", async () => {
    await using loop = await published();
    loop.hub.pulls[0].state = "closed";
    assert.match(await loop.gives(2, "loop pr"), /pull\/100 has been merged or closed/);
  });

  it("never forces a push, and posts nothing if that is refused", async () => {
    await using loop = await published();
    const theirs = await loop.remote(
      "-c user.name=Test -c user.email=t@example.com commit-tree -p riffloop/a -m Theirs riffloop/a^{tree}",
    );
    await loop.remote(`update-ref refs/heads/riffloop/a ${theirs}`);
    await loop.sh("git config remote.origin.push '+refs/heads/*:refs/heads/*'");
    loop.plans([task("B")]);
    assert.match(await loop.gives(1, "loop revise --from-pr"), /has gone ahead/);
    const shown = await loop.gives(1, "loop revise 'Write B too' --pr");
    assert.match(shown, /nothing was posted[^]*rejected[^]*The run has finished/);
    assert.deepEqual([await loop.tipOf("riffloop/a"), loop.posts()], [theirs, ["POST pulls"]]);

    await loop.sh(/git -C .*/.exec(shown)[0].replace(" origin ", " --no-edit ~/remote.git "));
    await loop.gives(0, "loop resume");
    await loop.gives(0, "loop pr");
    await loop.remote(`merge-base --is-ancestor ${theirs} riffloop/a`);
  });

  it("refuses an outsider's issue, even with --yes, and whatever is no issue", async () => {
    await using loop = await hosted();
    loop.hub.issue("By a reader", { author: "reader" });
    loop.hub.issue("By a stranger", { author: "stranger" });
    loop.hub.issue("By nobody", { user: null });
    loop.hub.issue("A pull request", { pull_request: {} });
    const causes = [
      /reader is not known to have write/,
      /stranger is not/,
      /its author is not/,
      /pull request/,
      /no such issue/,
    ];
    for (const [index, cause] of causes.entries()) {
      assert.match(await loop.gives(2, `loop start --issue ${index + 1} ${START}`), cause);
    }
    assert.match(await loop.gives(2, `loop start --issue ../pulls ${START}`), /give its number/);
    assert.deepEqual([loop.phases(), loop.has("loop.sh")], ["", false]);
  });

  it("finds a gh that is signed out, or at its rate limit, before any call", async () => {
    await using loop = await hosted();
    loop.hub.issue("Write A", { labels: ["agent"] });
    loop.write("todo.md", "- Write A\n");
    for (
      const line of [
        "start --issue 1",
        "start Work --pr",
        "queue --label agent",
        "queue todo.md --pr",
      ]
    ) {
      for (const GH_TOKEN of ["", "expired"]) {
        assert.match(
          await loop.gives(1, `loop ${line} ${START}`, { GH_TOKEN }),
          /signed out. Run: gh auth login/,
        );
      }
    }
    loop.hub.limited = /permission/;
    assert.match(await loop.gives(1, `loop queue --label agent ${START}`), /rate limit is reached/);
    assert.deepEqual([loop.phases(), await loop.runs()], ["", []]);
  });
});

describe("loop queue --label", () => {
  it("gives each open issue a run and a pull request, once, and leaves out an outsider's", async () => {
    await using loop = await hosted();
    const labels = ["for agents"];
    loop.hub.issue("First", { labels });
    loop.hub.issue("Unlabelled");
    loop.hub.issue("Closed", { labels, state: "closed" });
    loop.hub.issue("A pull request", { labels, pull_request: {} });
    loop.hub.issue("An outsider's", { labels, author: "reader" });
    loop.hub.issue("Last", { labels });
    const line = `loop queue --label 'for agents' --pr --parallel 2 --name issue ${START}`;
    loop.hub.limited = /POST pulls/;
    assert.match(
      await loop.gives(1, line),
      /To merge +issue-1[^]*rate limit[^]*Left out: issue #5, as reader/,
    );

    loop.hub.limited = undefined;
    loop.hub.issues[0].body = "Edited since.";
    for (const _ of [1, 2]) assert.match(await loop.gives(0, line), /#10\d[^]*#10\d/);
    const closed = loop.hub.pulls.map(({ head, body }) => `${head} ${/Closes.*/.exec(body)}`);
    assert.deepEqual(closed.sort(), [
      "team:riffloop/issue-1 Closes #1",
      "team:riffloop/issue-6 Closes #6",
    ]);
    assert.deepEqual([loop.calls(), loop.posts().length], ["A A", 4]);
  });

  it("tells apart two issues that have the same words", async () => {
    await using loop = await hosted();
    const line = `loop queue --label agent --pr ${START}`;
    assert.match(await loop.gives(0, line), /No open issue has the label/);
    for (const _ of [1, 2]) {
      loop.hub.issue("Update", { labels: ["agent"] });
      await loop.gives(0, line);
    }
    assert.deepEqual(loop.hub.pulls.map(({ body }) => /Closes.*/.exec(body)[0]), [
      "Closes #1",
      "Closes #2",
    ]);
  });

  it("stacks the pull requests of stacked runs", async () => {
    await using loop = await hosted({
      agent: 'on_plan() { n=$(ls | grep -c txt); sed "s/A/N$n/g" ~/plan.json >output/plan.json; }',
    });
    for (const title of ["First", "Second"]) loop.hub.issue(title, { labels: ["agent"] });
    await loop.gives(0, `loop queue --label agent --stack --pr --name s ${START}`);
    assert.deepEqual(loop.hub.pulls.map(({ base }) => base), ["trunk", "riffloop/s-1"]);
  });
});
