import { skippedReport, verdictOf } from "../src/report/verdict.ts";

export function finding(overrides = {}) {
  return {
    id: "3fa9c1d20b7e",
    path: "src/cart.js",
    line: 12,
    side: "RIGHT",
    severity: "blocker",
    category: "bug",
    title: "The total is NaN for a fixed coupon",
    message: "`discount()` returns `undefined` unless the coupon is a percentage, and checkout subtracts it.",
    fix: "Return `coupon.amount` for fixed coupons.",
    quote: "  return sum - discount(coupon);",
    ...overrides,
  };
}

export function files(count, status = "reviewed", reason?) {
  return Array.from({ length: count }, (_, i) => ({ path: `src/${status}/file-${i}.js`, status, reason }));
}

export function report(overrides = {}) {
  const fields = {
    ...skippedReport("Coupons now reach checkout. The risk is in the total that customers pay."),
    files: files(3),
    usage: { calls: 3, inputTokens: 18_400, cachedTokens: 9000, outputTokens: 950, cost: 0.042 },
    head: "9c41e07b5d2f4a6688aa01b3c5d7e9f102345678",
    model: "some-model",
    ...overrides,
  };
  return { ...fields, verdict: verdictOf(fields) };
}
