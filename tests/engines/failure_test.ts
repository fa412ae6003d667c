import { classified, FAILURES } from "../../lib/engines/failure.ts";
import { redacted } from "../../lib/engines/explain_failure.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("classified", () => {
  it("classifies the errors that engines give as words", () => {
    for (
      const [cause, kind] of [
        ["unexpected status 401 Unauthorized: see quota", "signed out"],
        ["API Error: 400 API key not valid", "signed out"],
        ["exceeded retry limit, last status: 429 Too Many Requests", "rate limited"],
        ["Quota exceeded. Check your plan.", "rate limited"],
        ["We’re currently experiencing high demand", "overloaded"],
        ["API Error: 529", "overloaded"],
        ["Request timed out", "timed out"],
        ["stream disconnected before completion: error sending request", "failed"],
        ["line 429 of the settings is wrong", "failed"],
      ]
    ) assert.equal(classified(cause).kind, kind, cause);
  });
});

describe("the failure table", () => {
  it("tells what must happen before a call can work", () => {
    for (
      const [cause, reason, needs] of [
        ["Selected model is at capacity.", "overloaded", "time"],
        ["API Error: Unable to connect to API", "unreachable", "time"],
        ["API Error: 400 Your credit balance is too low", "out of credit", "a person"],
        ["unexpected status 404: no such model", "unknown model", "a new setting"],
        ["something else", "failed", undefined],
      ]
    ) assert.deepEqual([classified(cause).reason, FAILURES[reason].needs], [reason, needs], cause);
  });
});

describe("redacted", () => {
  it("masks keys and cuts absolute paths", () => {
    for (
      const [text, expected] of [
        ["key sk-ant-0123456789abcdef was refused", "key *** was refused"],
        ["Authorization: Bearer abcdefgh12345", "Authorization: Bearer ***"],
        ["https://pat:pw@example.com/v1/x?key=abc&b=1", "https://***@example.com/v1/x?key=***&b=1"],
        ['File "/srv/My Work/app.py", line 3', 'File "…/app.py", line 3'],
        ["at file:///opt/cli/main.js:3 (cwd:/srv/app)", "at …/main.js:3 (cwd:…/app)"],
      ]
    ) assert.equal(redacted(text), expected);
  });

  it("leaves addresses, relative paths and commands alone", () => {
    const text =
      "POST http://127.0.0.1:80/v1/responses; run /login and/or see ./a/b or docs/a/b.md";
    assert.equal(redacted(text), text);
  });
});
