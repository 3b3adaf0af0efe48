import { expect, test } from "vitest";
import { isVisual } from "../../src/integrations/error-text.js";
import { signatureOf } from "../../src/integrations/signature.js";

const of = (error: string, host = "react") =>
  signatureOf({ host, scenario: "mount", status: "fail", tests: [{ name: "t", status: "fail", errors: [error] }] });

test.each([
  ["connect ECONNREFUSED 127.0.0.1:4312", "connect ECONNREFUSED 127.0.0.1:50000"],
  ["404 at http://react.test:1/run-1/mount", "404 at http://vue.test:2/run-22/mount"],
  ["no answer from shop.test:4312", "no answer from shop.test:5000"],
  ["[react] lost after 00:00:03.5, request id r_8fK", "[vue] lost after 00:01:10.25, request id r_1aB"],
  ["listen EADDRINUSE :::3000", "listen EADDRINUSE :::3001"],
  ["ERR_CONNECTION_REFUSED at http://localhost:3000/a", "ERR_CONNECTION_REFUSED at http://localhost:404/b/c"],
  ["GET http://localhost:1234/react/api/7?t=1 gave 404", "GET http://localhost:99/vue/api/812?t=2 gave 404"],
  ["404 for http://localhost:1/a/index-BxK3_a9z.js", "404 for http://localhost:2/b/index-Dq81LmNo.js"],
  ["boom at /home/a/x/app.js:10:3", "boom at C:\\Users\\b\\main.ts:200:41"],
  ["boom (app.js:10)", "boom (main.tsx:31:2)"],
  ["boom at /srv/a.js:404:1.", "boom at src/b.js:12:1."],
  ["ENOENT: open '/tmp/run-x1/out.json'", "ENOENT: open '/var/folders/zz/other.json'"],
  ["boom\n    at f (/a/b.js:1:2)", "boom\n    at g (/c.js:3:4)\n    at async Promise.all (index 0)"],
  ["Timeout 30000ms exceeded after 1.5s", "Timeout 500 ms exceeded after 2 minutes"],
  ["chunk 9f8e7d6c failed on line 3", "chunk 12345678 failed on line 40"],
  ["session 123e4567-e89b-12d3-a456-426614174000", "session 00000000-aaaa-bbbb-cccc-dddddddddddd"],
  ["lost at 2026-01-02T03:04:05.678Z", "lost at 2025-11-12T13:14:15Z"],
  ["239 pixels (ratio 0.01 of all image pixels) differ", "1,204 pixels (ratio 0.2 of all image pixels) differ"],
  ["\u001b[31mboom\u001b[39m\r\n", "boom"],
  ["boom\n\n  3 | a\n> 4 | b\n    | ^", "boom\n> 9 | c"],
  ["boom\nCall log:\n  - retrying click action\n  9 × waiting 20ms", "boom\nCall log:\n  - navigating"],
  ["[react] Cannot find module '/a/left.js'", "[vue] Cannot find module '/b/left.js'"],
  ["450 pixels differ from goldens/mount.png", "620 pixels differ from goldens/mount.png"],
  ["refused at http://[::1]:3000/a", "refused at http://[::1]:4000/b"],
])("one cause: %j and %j", (a, b) => expect(of(a)).toBe(of(b, "vue")));

test.each([
  ["GET http://localhost:1/api gave 404", "GET http://localhost:1/api gave 500"],
  ["GET http://localhost:1/api/user gave 404", "GET http://localhost:1/api/cart gave 404"],
  ["status:404", "status:500"],
  ["HTTP/1.1 404", "HTTP/1.1 500"],
  ["Expected: 3\nReceived: 2", "Expected: 3\nReceived: 0"],
  ['Expected: "300ms"', 'Expected: "0s"'],
  ['Expected: "/cart"', 'Expected: "/home"'],
  ["expected 1000000 to be 2000000", "expected 1000000 to be 3000000"],
  ['Received: "#aabbcc11"', 'Received: "#aabbcc22"'],
  ["TypeError: bad", "RangeError: bad"],
  ["no element li:nth-child(2)", "no element li:nth-child(3)"],
  ["Timeout\nCall log:\n  - waiting for locator('#a')", "Timeout\nCall log:\n  - waiting for locator('#b')"],
  ["no element //div/span", "no element //div/button"],
  ["Cannot find module '/a/left.js'", "Cannot find module '/a/right.js'"],
  ["reading 'mount' of undefined", "reading 'unmount' of undefined"],
  ["got text/html", "got application/json"],
  ['http://localhost:1/user gave {"status":404}', 'http://localhost:1/cart gave {"status":404}'],
])("two causes: %j and %j", (a, b) => expect(of(a)).not.toBe(of(b)));

test("a signature can be read", () => {
  expect(of("Error: GET http://localhost:4173/react/app gave 404 in 31ms\n    at x (/a/b.js:1:2)")).toBe(
    "Error: GET http://localhost:<port>/<host>/app gave 404 in <duration>",
  );
});

const pytest = (host: string) =>
  `def test_${host}():\n${"    step()\n".repeat(30)}>       assert count == 3\nE       assert 2 == 3\n\ntest_${host}.py:40: AssertionError`;

test.each([
  [pytest("react"), "assert 2 == 3"],
  ['Traceback (most recent call last):\n  File "a.py", line 3, in f\n    go(1)\n    ~~^^^\nKeyError: 1', "KeyError: 1"],
  ["TypeError: bad\n ❯ test/a.test.ts:3:5\n      3|   go(1);\n       |   ^", "TypeError: bad"],
  [
    'Expected: "2026-01-02 03:04:05, line 3, 10 pixels, defaced"',
    'Expected: "2026-01-02 03:04:05, line 3, 10 pixels, defaced"',
  ],
  ['Received: "http://localhost:81/#/a?tab=2&t=1712345678901"', 'Received: "http://localhost:<port>/#/a?tab=2&t=<n>"'],
  [
    "Timed out after 4000ms: expected '300ms' to equal '0s'",
    "Timed out after <duration>: expected '300ms' to equal '0s'",
  ],
  ["Locator: getByText('5 min')", "Locator: getByText('5 min')"],
  ["GET /home/feed gave 404", "GET /home/feed gave 404"],
  ["cannot enter /home/ada/app", "cannot enter <path>"],
  ["404 for /a/app-Settings.js", "404 for <path>/app-Settings.js"],
])("what tells causes apart stays (%#)", (error, signature) => expect(of(error)).toBe(signature));

test.each([
  ["Error: expect(page).toHaveScreenshot(expected) failed", true],
  ["Image was 0.5% different from saved snapshot with 100 different pixels.", true],
  ["The screenshot doesn't match 'menu'", true],
  ["It differs from goldens/menu.png", true],
  ["page.screenshot: Timeout 500ms exceeded.", false],
  ["GET http://localhost/visual/compare gave 500", false],
])("%j is visual: %s", (error, expected) => expect(isVisual(error)).toBe(expected));
