// Joins a page's blocks into one module.
const IMPORT = /^import [^;]*;.*\n/gm;
const NAMED_IMPORT = /^import \{(.*)\} (from [^;]*;)/s;
const SHOWN_VALUE = /^( *)(\S.*); \/\/ → (.*)$/gm;
const ALWAYS_IMPORTED = ["import * as torch from 'torchlet';", "import { nn } from 'torchlet';"];

/** One statement for each name, so that blocks may repeat one another's imports. */
function single_imports(statement) {
  const [, list, source] = NAMED_IMPORT.exec(statement) ?? [];
  if (!list) return [statement.slice(0, statement.indexOf(';') + 1)];
  return list.match(/\w[^,\n]*/g).map((name) => `import { ${name.trim()} } ${source}`);
}

/** Its default export lists each `// →` line as `[expression, its value, the value shown]`. */
export function script_of(blocks) {
  // Each block opens a scope inside the last, so it may use a name or declare it anew.
  const code = blocks.map((block) => `{\n${block.code}`).join('') + '}'.repeat(blocks.length);
  const imports = new Set([...ALWAYS_IMPORTED, ...(code.match(IMPORT) ?? []).flatMap(single_imports)]);
  const note_value = (_, indent, expression, shown) =>
    `${indent}shown_values.push([${JSON.stringify(expression)}, ${expression}, ${shown}]);`;
  return [
    ...imports,
    'const shown_values = Array();',
    code.includes('torch.init(') ? '' : 'await torch.init();',
    code.replace(IMPORT, '').replace(SHOWN_VALUE, note_value),
    'export default shown_values;',
  ].join('\n');
}
