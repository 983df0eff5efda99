/** A place as a tool names it: any path or URI, and a line of the tree that the tool ran on. */
export interface Place {
  file: string;
  line?: number;
}

/** One thing that a test runner or a linter reported. */
export interface ToolResult {
  kind: "failed" | "skipped" | "error" | "warning";
  /** The test, or the linter and its rule. */
  name: string;
  text: string;
  /** Where it may belong, likeliest first. */
  places: Place[];
}
