import type { Node } from "web-tree-sitter";
import type { Definition, Outline } from "./outline.ts";

// One table serves every grammar: a node type that a grammar lacks matches nothing.
const NODE_TYPES: Record<Definition["kind"], string> = {
  function: `function_declaration generator_function_declaration function_definition function_item method_definition
    method_declaration constructor_declaration local_function_statement method singleton_method preproc_function_def
    macro_definition arrow_function function_expression func_literal do_block`,
  type: `class_declaration abstract_class_declaration class_definition class_specifier class module interface_declaration
    enum_declaration enum_item enum_specifier struct_declaration struct_item struct_specifier union_item union_specifier
    trait_declaration trait_item record_declaration type_alias_declaration type_definition type_item type_spec`,
  value: `variable_declarator public_field_definition field_definition field_declaration property_declaration
    property_element const_spec var_spec const_item static_item const_element preproc_def enumerator init_declarator
    assignment`,
};

const KIND_OF = new Map(
  Object.entries(NODE_TYPES).flatMap(([kind, types]) =>
    types.split(/\s+/).map((type) => [type, kind as Definition["kind"]] as const),
  ),
);

const NAMES_ITS_VALUE = /^(variable_declarator|pair|assignment_expression|(public_)?field_definition)$/;

/** Follows the fields that lead to a name, such as the declarators of `char *Shape::name()`. */
function nameOf(node: Node, isStart = true): string {
  for (const field of ["name", "declarator", "left", "property", "key"]) {
    const child = node.childForFieldName(field);
    if (child) return nameOf(child, false);
  }
  const inner = /^(reference_declarator|const_element|variable_name)$/.test(node.type) && node.firstNamedChild;
  if (inner) return nameOf(inner, false);
  return isStart ? "" : (/^[@#~]*([\w$]+)[?!=]?$/.exec(node.text)?.[1] ?? "");
}

function describe(node: Node, kind: Definition["kind"]): Definition | undefined {
  // `struct point *p` mentions a type, and `int area();` only promises a function.
  if (node.type.endsWith("_specifier") && !node.childForFieldName("body")) return undefined;
  if (kind === "value" && node.childForFieldName("declarator")?.type === "function_declarator") return undefined;
  const parent = /^(arrow_function|function_expression)$/.test(node.type) ? node.parent : null;
  const name = nameOf(parent && NAMES_ITS_VALUE.test(parent.type) ? parent : node);
  if (!name && kind !== "function") return undefined;
  const { row, column } = node.endPosition;
  return { name, kind, start: node.startPosition.row + 1, end: column === 0 ? row : row + 1 };
}

export function syntaxOutline(root: Node): Outline {
  const outline: Outline = [];
  let functionEnd = 0;
  for (const node of root.descendantsOfType([...KIND_OF.keys()])) {
    const kind = KIND_OF.get(node.type);
    const isLocal = kind === "value" && node.startIndex < functionEnd;
    const definition = kind && !isLocal && describe(node, kind);
    if (!definition) continue;
    if (kind === "function") functionEnd = Math.max(functionEnd, node.endIndex);
    // `const f = () => {}` is one definition.
    const last = outline.at(-1);
    if (last?.name === definition.name && last.start === definition.start) outline.pop();
    outline.push(definition);
  }
  return outline;
}
