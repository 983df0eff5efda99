import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";

const SHOP = {
  "package.json": `{
  "name": "shop",
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  "src/cart.js": `export function subtotalOf(cart) {
  return cart.items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
`,
  "src/coupons.js": `const COUPONS = new Map([
  ["WELCOME10", { type: "percent", value: 10 }],
  ["FIVEOFF", { type: "fixed", value: 500 }],
]);

export function findCoupon(code) {
  return COUPONS.get(code.trim().toUpperCase());
}
`,
  "src/discounts.js": `export function discountFor(offer, cents) {
  if (offer.type === "percent") {
    return Math.round((cents * offer.value) / 100);
  }
}
`,
  "src/sale.js": `import { discountFor } from "./discounts.js";

const SUMMER_SALE = { type: "percent", value: 20 };

export function salePrice(product) {
  return product.cents - discountFor(SUMMER_SALE, product.cents);
}
`,
  "src/checkout.js": `import { subtotalOf } from "./cart.js";

const SHIPPING_CENTS = 499;

export function checkout(cart) {
  const subtotal = subtotalOf(cart);
  return { subtotal, total: subtotal + SHIPPING_CENTS };
}
`,
  "test/checkout.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { checkout } from "../src/checkout.js";

const cart = { items: [{ cents: 1000, quantity: 2 }] };

test("adds shipping", () => {
  assert.equal(checkout(cart).total, 2499);
});
`,
};

const CHANGE = {
  "src/checkout.js": `import { subtotalOf } from "./cart.js";
import { findCoupon } from "./coupons.js";
import { discountFor } from "./discounts.js";

const SHIPPING_CENTS = 499;

export function checkout(cart, couponCode) {
  const subtotal = subtotalOf(cart);
  const coupon = couponCode ? findCoupon(couponCode) : undefined;
  if (couponCode && !coupon) throw new Error("Unknown coupon");
  const discount = coupon ? discountFor(coupon, subtotal) : 0;
  return { subtotal, discount, total: subtotal - discount + SHIPPING_CENTS };
}
`,
  "test/checkout.test.js": `${SHOP["test/checkout.test.js"]}
test("takes a coupon off the subtotal", () => {
  assert.equal(checkout(cart, "WELCOME10").total, 2299);
});
`,
};

// The user's hooks, signing key and name have no place in a throwaway repository.
const GIT_SETTINGS = [
  "user.name=demo",
  "user.email=demo@example.com",
  "commit.gpgSign=false",
  `core.hooksPath=${devNull}`,
];

/** Builds the shop on main, and a checked-out branch whose change looks right until you read what it calls. */
export function buildShop(dir: string): void {
  mkdirSync(dir, { recursive: true });
  if (readdirSync(dir).length > 0) throw new Error(`${dir} is not empty. Name a new folder.`);
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name)),
  );
  function git(...args: string[]): void {
    execFileSync("git", [...GIT_SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: dir,
      env,
      stdio: "pipe",
    });
  }
  function commit(files: Record<string, string>, message: string): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    }
    git("add", "--force", ".");
    git("commit", "--message", message);
  }
  git("init", "--initial-branch=main");
  commit(SHOP, "Open the shop");
  git("checkout", "-b", "coupons");
  commit(CHANGE, "Accept coupons at checkout");
}

if (import.meta.main) {
  const [folder] = process.argv.slice(2);
  try {
    if (!folder) throw new Error("Name a new folder: node demo/shop.ts FOLDER");
    buildShop(resolve(folder));
    console.log(`The shop is in ${resolve(folder)}, on the branch "coupons".`);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 2;
  }
}
