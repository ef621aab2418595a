// Only integers cross through Embind, so its converters for these types are left out of the download.
/* global addToLibrary */
for (const type of ['emval', 'memory_view', 'std_string', 'std_wstring']) {
  addToLibrary({ [`_embind_register_${type}`]: () => {}, [`_embind_register_${type}__deps`]: [] });
}
