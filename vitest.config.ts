import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "src/**/*.test.ts"],
    exclude: ["**/node_modules/**", "test/fixtures/**"],
    setupFiles: ["test/support/isolate.ts"],
    // Generous, because tests run real compilers and agent CLIs. Speed is measured in bench/.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
