// For `node --import`: makes `import 'torchlet'` give the sanitized package.
import { register } from 'node:module';
import { pathToFileURL } from 'node:url';

import { SANITIZED_PACKAGE } from './build.js';

const url = JSON.stringify(pathToFileURL(SANITIZED_PACKAGE));
const hook = `export const resolve = (name, context, next) => next(name === 'torchlet' ? ${url} : name, context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
