import { classified, redacted } from "../../lib/engines/failure.ts";
import { assert, describe, it } from "../support/testing.ts";

// What programs say, under the reason that it stands for, with the HTTP status if they give that
// apart. "Mock" is where a program passed on the words of the mock that it was run against. The
// messages of agy, and those that need a vendor's account, are as others have reported them.
const MESSAGES = {
  "signed out": [
    ["claude", "Not logged in · Please run /login"],
    ["codex", "unexpected status 401 Unauthorized: Mock quota"],
    ["codex", "Your access token could not be refreshed. Please log out and sign in again."],
    ["codex", "Missing environment variable: `CODEX_API_KEY`."],
    ["gemini", "[API Error: API key not valid]", 400],
    ["agy", "authentication failed or timed out"],
    ["agy", "authentication required. Run 'agy' to log in"],
    ["agy", "Error: Please sign in to view available models."],
    ["opencode", "Mock", 401],
    ["opencode", "Mock", 403],
    ["copilot", "Authentication failed with provider at http://127.0.0.1:42705/v1 (HTTP 401)."],
    ["copilot", "Error: No authentication information found."],
    ["pi", '401: {"message":"Mock","code":"invalid_api_key"}'],
    ["pi", "No API key found for the selected model. Use /login to log into a provider"],
  ],
  "out of credit": [
    ["claude", "Credit balance is too low", 400],
    ["codex", "Your workspace is out of credits."],
    ["pi", '429: {"message":"Mock","code":"insufficient_quota"}'],
    ["opencode", "Mock", 402],
  ],
  "rate limited": [
    ["claude", "You've hit your limit"],
    ["codex", "exceeded retry limit, last status: 429 Too Many Requests"],
    ["codex", "Quota exceeded. Check your plan and billing details."],
    ["opencode", "Too Many Requests"],
    ["copilot", "429 Mock"],
    ["pi", '429: {"message":"Mock","code":"rate_limit_exceeded"}'],
  ],
  "overloaded": [
    ["claude", "API Error: 529"],
    ["codex", "We’re currently experiencing high demand"],
    ["codex", "Selected model is at capacity."],
    ["codex", "unexpected status 503 Service Unavailable: Mock"],
    ["opencode", "Service Unavailable"],
  ],
  "unreachable": [
    ["claude", "API Error: Unable to connect to API"],
    ["codex", "stream disconnected before completion: error sending request"],
    ["gemini", "terminated"],
    ["opencode", "Cannot connect to API"],
    ["pi", "Connection error.: getaddrinfo EAI_AGAIN api.anthropic.com"],
  ],
  "unknown model": [
    ["codex", "unexpected status 404 Not Found: Mock"],
    ["opencode", "ProviderModelNotFoundError: Model not found: mock/zzz."],
    ["copilot", "Model 'm' not found on provider at http://127.0.0.1:39815/v1 (HTTP 404)."],
    ["pi", 'Error: Model "zzz" not found. Use --list-models to see available models.'],
  ],
  "timed out": [["claude", "Request timed out"]],
  "malformed": [
    ["codex", "stream disconnected before completion"],
    ["copilot", "Failed to finalize chat-completions stream: missing finish_reason for choice 0"],
    ["pi", "Stream ended without finish_reason"],
  ],
  "empty": [["copilot", "No response was returned. Send your message again to retry."]],
  "failed": [
    ["claude", "error_max_budget_usd"],
    ["opencode", "Unexpected server error. Check server logs for details."],
  ],
};

describe("classified", () => {
  for (const [reason, rows] of Object.entries(MESSAGES)) {
    it(`knows each program's words for ${reason}`, () => {
      for (const [program, message, status] of rows) {
        assert.equal(classified(message, { status }).reason, reason, `${program}: ${message}`);
      }
    });
  }

  it("takes no other number for a status", () => {
    assert.equal(classified("line 429 of the settings is wrong").reason, "failed");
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

  it("masks all of a secret that starts with another", () => {
    const secrets = { RIFFLOOP_A_TOKEN: "first-part", RIFFLOOP_B_TOKEN: "first-part-and-more" };
    for (const [name, value] of Object.entries(secrets)) Deno.env.set(name, value);
    const masked = redacted("Refused first-part-and-more");
    for (const name of Object.keys(secrets)) Deno.env.delete(name);
    assert.equal(masked, "Refused [RIFFLOOP_B_TOKEN]");
  });

  it("leaves addresses, relative paths and commands alone", () => {
    const text =
      "POST http://127.0.0.1:80/v1/responses; run /login and/or see ./a/b or docs/a/b.md";
    assert.equal(redacted(text), text);
  });
});
