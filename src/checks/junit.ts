import { XMLParser, XMLValidator } from "fast-xml-parser";
import { plainText } from "../report/safe-text.ts";
import type { Place, ToolResult } from "./tool-result.ts";

const MAX_TEXT = 20_000;
const RUNNER_FRAME = /^[ \t]+at .*(node_modules|node:|<anonymous>\)).*\n?/gm;
const FRAME = /(?<![^\s("'[])([^\s("'[]{1,500}?\.[a-z]{1,6})(?::|", line |:line )(\d+)/g;

type Attributes = Partial<Record<"@_name" | "@_classname" | "@_file" | "@_message" | "#text", string>>;
type Children = Partial<Record<"testsuites" | "testsuite" | "testcase" | "failure" | "error" | "skipped", Element[]>>;
interface Element extends Attributes, Children {}

function textOf({ "@_message": message = "", "#text": text = "" }: Element): string {
  // Go's converters put only "Failed" in the attribute, and jest repeats it in the text.
  const isRedundant = text !== "" && (/^(Failed|Skipped)$/.test(message) || text.startsWith(message));
  return plainText(isRedundant ? text : `${message}\n${text}`)
    .replace(RUNNER_FRAME, "")
    .trim();
}

/** The stack's frames, then the test's own file. Go names a frame's file alone, and its package as the class. */
function placesOf(test: Element, text: string): Place[] {
  const { "@_classname": owner = "", "@_file": file } = test;
  const frames = [...text.slice(0, MAX_TEXT).matchAll(FRAME)].map(([, name = "", line]) => ({
    file: /^[^/\\]+\.go$/.test(name) ? `${owner}/${name}` : name,
    line: Number(line),
  }));
  const modulePath = owner.replaceAll(".", "/");
  const guesses = [file, owner, `${modulePath}.py`, `${modulePath.replace(/\/\w+$/, "")}.py`, `${modulePath}.java`];
  return [...frames, ...guesses.flatMap((guess) => (guess ? { file: guess } : []))];
}

function resultOf(test: Element): ToolResult[] {
  const failure = test.failure?.[0] ?? test.error?.[0];
  const outcome = failure ?? test.skipped?.[0];
  if (outcome === undefined) return [];
  const { "@_classname": owner = "", "@_name": title = "" } = test;
  const name = (title.includes(owner) ? title : `${owner} ${title}`).trim();
  const text = textOf(outcome);
  return [{ kind: failure ? "failed" : "skipped", name, text, places: placesOf(test, text) }];
}

function testsIn({ testsuites = [], testsuite = [], testcase = [] }: Element): Element[] {
  return [...testcase, ...[...testsuites, ...testsuite].flatMap(testsIn)];
}

export function parseJunit(xml: string): ToolResult[] {
  const validity = XMLValidator.validate(xml);
  if (validity !== true) throw new Error(`its XML is broken at line ${validity.err.line}`);
  const root: Element = new XMLParser({
    ignoreAttributes: false,
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  }).parse(xml);
  if (!root.testsuites && !root.testsuite) throw new Error("it is XML, but not JUnit");
  return testsIn(root).flatMap(resultOf);
}
