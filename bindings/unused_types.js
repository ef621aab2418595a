// Only integers cross through Embind, so its converters for these types are left out of the download.
/* global addToLibrary */
for (const type of ['emval', 'memory_view', 'std_string', 'std_wstring']) {
  const name = `_embind_register_${type}`;
  // Emscripten wants at least as many parameters as the import has.
  // eslint-disable-next-line no-unused-vars
  addToLibrary({ [name]: (first, second, third) => {}, [`${name}__deps`]: [] });
}
