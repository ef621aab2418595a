// Emscripten's JavaScript, which the build links in under this name.
declare module '#emscripten' {
  export default function instantiate(settings: object): unknown;
}
