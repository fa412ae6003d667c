import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { secretsInEnvironment, secretsInFile } from "../../lib/secrets/recognise.ts";
import { Secrets } from "../../lib/secrets/secrets.ts";
import { assert, describe, it } from "../support/testing.ts";

const valuesIn = (text) => secretsInFile(text, ".env").map(({ value }) => value);
const known = (...values) => new Secrets(values.map((value, at) => ({ name: `S${at}`, value })));

describe("secretsInFile", () => {
  const secret = {
    "export API_KEY='sekret123' # Mine": ["sekret123"],
    "stripe_secret_key = sk_test_abcdef": ["sk_test_abcdef"],
    'DB_PASSWORD="correct horse#1"': ["correct horse#1"],
    "DB_PASSWORD2=Tr0ub#4dor-horse": ["Tr0ub#4dor-horse"],
    "db.password: hunter-2-two": ["hunter-2-two"],
    '{"apiKey": "hunter-2-two", "user": "someone-1"}': ["hunter-2-two"],
    "# GPG_PASSPHRASE=hunter-2-two\nGPG_PASSPHRASE=hunter-3-two": ["hunter-3-two", "hunter-2-two"],
    "DSN=https://Zx81kqPw7mN2@host": ["https://Zx81kqPw7mN2@host", "Zx81kqPw7mN2"],
    "TOKEN=${TOKEN:-Zx81kqPw7mN2}": ["Zx81kqPw7mN2"],
    "MYSQL_PW=hunter-2-two": ["hunter-2-two"],
    "AWS_SECRET=/Zx81+kqPw": ["/Zx81+kqPw"],
    "SIGNING_KEY=a1b2c3d4": ["a1b2c3d4"],
    "API_KEYS=Zx81kqPw7mN2,Qr55tyUi9oP3": [
      "Zx81kqPw7mN2,Qr55tyUi9oP3",
      "Zx81kqPw7mN2",
      "Qr55tyUi9oP3",
    ],
    "DATABASE=db://me:pa55@w%21rd@host": ["pa55@w%21rd", "pa55@w!rd"],
    "HOOK=https://example.com/Zx81kqPw7mN2": ["https://example.com/Zx81kqPw7mN2", "Zx81kqPw7mN2"],
    "ROLE=eyJhbGci1a2bcd.Zx81kqPw7mN2": ["eyJhbGci1a2bcd.Zx81kqPw7mN2", "Zx81kqPw7mN2"],
    'PRIVATE_KEY="-----BEGIN KEY-----\nMIIEv4IBADAN\n-----END KEY-----"': ["MIIEv4IBADAN"],
  };
  for (const [line, values] of Object.entries(secret)) {
    it(`finds the secret in ${JSON.stringify(line)}, with any line ends`, () => {
      assert.deepEqual(valuesIn(line), values);
      for (const end of ["\r\n", "\r"]) {
        assert.deepEqual(valuesIn(`\n# Keys\n${line}\n\n`.replaceAll("\n", end)), values);
      }
    });
  }

  it("leaves alone what is short or plain, or public by its name", () => {
    const lines = [
      ...[
        "TOKEN=abc123",
        "PASSWORD=changeme",
        "SECRET=1234567890",
        "TOKEN_FILE=/run/secrets/a1b2c3d4e5f6",
      ],
      ...[
        "URL=http://localhost:3000",
        "MODEL=gpt-4o-mini",
        "REGION=eu-west-1",
        "CACHE_KEY=my-app-v2",
      ],
      ...["CLIENT_ID=a1b2c3d4e5f6a7b8", "PUBLIC_KEY=a1b2c3d4e5f6a7b8", "MAIL=a1@example.com"],
      ...["CREDENTIALS=service-account.json", "SECRET_NAME=prod/app/db", "SECRET_REGION=us-east-1"],
      ...[
        "API_KEY=your-api-key-here",
        "API_KEY=${OTHER_KEY}",
        "TOKEN=$OTHER_TOKEN",
        "CSRF_TOKEN=csrf_token",
      ],
      ...[
        "TOKEN_EXPIRY=15minutes",
        "S3_KEY=uploads/2024/data.csv",
        "DB=db://app_dev_1:app_dev_1@host",
      ],
      "API_URL=https://a1b2c3d4e5f6a7b8.example.com",
    ];
    assert.deepEqual(valuesIn(lines.join("\n")), []);
  });
});

describe("secretsInEnvironment", () => {
  it("goes by the name, and takes no session's id or folder for a secret", () => {
    const env = {
      GITHUB_TOKEN: "ghp_made_up",
      npm_config__authToken: "npm_made_up",
      REDIS_URL: "redis://:pa55word@host",
      PWD: "/tmp/a1b2c3d4e5f6",
      SSH_AUTH_SOCK: "/tmp/ssh-a1b2c3d4e5f6/agent.1",
      TERM_SESSION: "a1b2c3d4e5f6a7b8",
      GIT_AUTHOR_NAME: "A Person",
    };
    const names = secretsInEnvironment(env).map(({ name }) => name);
    assert.deepEqual(names, ["GITHUB_TOKEN", "npm_config__authToken", "REDIS_URL"]);
  });
});

describe("Secrets", () => {
  it("masks a value as it is, in JSON and in an address", () => {
    const value = 'p@ss "$&" wörd';
    const text = `${value} ${JSON.stringify({ value })} ?a=${encodeURIComponent(value)}`;
    assert.equal(known(value).mask(text), '[S0] {"value":"[S0]"} ?a=[S0]');
  });

  it("masks a value that a search has coloured in part, and keeps other colours", async () => {
    const [secrets, coloured] = [
      known("sk_live_1234"),
      "\x1b[01;31m\x1b[Ksk_live\x1b[m\x1b[K_1234",
    ];
    const output = await Array.fromAsync(
      secrets.maskOutput(ReadableStream.from([Buffer.from(coloured)])),
    );
    assert.deepEqual([secrets.mask(coloured), String(Buffer.concat(output))], ["[S0]", "[S0]"]);
    assert.equal(secrets.mask("\x1b[31msk_live_1234"), "\x1b[31m[S0]");
  });

  it("masks output alike however it is split, and keeps every other byte", async () => {
    const secrets = known("sëcret-one", "sëcret-one-and-more", "one-sësame");
    const words = fc.constantFrom("sëcret-one", "-and-more", "së", "one-sësame", "one", "\n", " ");
    await fc.assert(
      fc.asyncProperty(
        fc.array(words, { maxLength: 12 }),
        fc.integer({ min: 1, max: 9 }),
        async (parts, size) => {
          const bytes = Buffer.concat([Buffer.from(parts.join("")), Buffer.from([0xff])]);
          const chunks = Array.from(
            { length: bytes.length / size + 1 },
            (_, at) => bytes.subarray(at * size, (at + 1) * size),
          );
          const masked = Buffer.concat(
            await Array.fromAsync(secrets.maskOutput(ReadableStream.from(chunks))),
          );
          assert.deepEqual(
            masked,
            Buffer.concat([Buffer.from(secrets.mask(parts.join(""))), Buffer.from([0xff])]),
          );
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  it("holds no output back that cannot be part of a secret", async () => {
    const open = new ReadableStream({ start: (it) => it.enqueue(Buffer.from("Working…\nsec")) });
    const { value } = await known("secret-one").maskOutput(open).getReader().read();
    assert.equal(String(value), "Working…\n");
  });
});
