export default {
  testMatch: ["<rootDir>/__tests__/**/*.test.ts"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2024" } }] },
  modulePathIgnorePatterns: ["<rootDir>/dist", "<rootDir>/.build"],
  testTimeout: 180_000,
};
