#!/usr/bin/env node
// Not bundled, and kept to old syntax, so that any Node gets as far as the message.
if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`cline-review needs Node 26 or later, and this is ${process.version}. Install a newer one.`);
  process.exit(2);
}

import("node:module")
  .then((module) => module.enableCompileCache())
  .then(() => import("../index.ts"))
  .then((bundle) => bundle.cli());
