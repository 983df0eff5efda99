const TEST_FOLDER = /(^|\/)(__)?(tests?|testing|specs?|e2e|testdata|testsuite|fixtures?|mocks?|\w+[-_]tests?)(__)?\//i;
const TEST_FILE =
  /[._-](tests?|spec|test-d|cy|e2e)\.\w+$|(^|\/)(test_[^/]*|conftest|tests?)\.\w+$|(Tests?|Spec|[a-z]IT)\.(java|kt|scala|groovy|cs|php|swift)$/;

/** Tests, and the fixtures and helpers beside them. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

export function isProsePath(path: string): boolean {
  return /\.(mdx?|markdown|rst|adoc|txt)$/i.test(path);
}
