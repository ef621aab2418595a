// Writes the API reference from the package's types, into the folder that the demo serves as it is. It fails if a public
// name has no description.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD, build_package } from './build.js';
import { ROOT } from './run.js';

const TYPES = join(BUILD, 'api-types');
const OUTPUT = join(BUILD, 'public', 'api');
const ENTRY_POINTS = { torchlet: 'index.d.ts', 'torchlet/audio': 'audio/index.d.ts' };

/** A generated op or layer is a constant of callable type, which TypeDoc shows as a function or class if tagged so. */
function copy_types_with_tags() {
  rmSync(TYPES, { recursive: true, force: true });
  cpSync(join(ROOT, 'dist', 'types'), TYPES, { recursive: true });

  /** @type {(path: string, change: (text: string) => string) => void} */
  const rewrite = (path, change) => writeFileSync(join(TYPES, path), change(readFileSync(join(TYPES, path), 'utf8')));
  const before_constant = /\*\/(?=\n(export )?declare const \w+: \{)/g;
  for (const name of readdirSync(join(TYPES, 'generated'))) {
    const tag = name === 'layers.d.ts' ? '@class' : '@function';
    rewrite(`generated/${name}`, (text) => text.replace(before_constant, `\n${tag} */`));
  }
  rewrite('static_methods.d.ts', (text) =>
    text.replace(/^export type.*/gm, '').replace(before_constant, '\n@class */'),
  );
  for (const [name, path] of Object.entries(ENTRY_POINTS)) rewrite(path, (text) => `/** @module ${name} */\n${text}`);
  writeFileSync(join(TYPES, 'tsconfig.json'), JSON.stringify({ extends: '../../tsconfig.base.json' }));
}

if (!process.argv.includes('--no-build')) await build_package();
copy_types_with_tags();

const { Application, Converter, ReflectionKind, TSConfigReader } = await import('typedoc');
const application = await Application.bootstrap(
  {
    name: 'Torchlet',
    entryPoints: Object.values(ENTRY_POINTS).map((path) => join(TYPES, path)),
    tsconfig: join(TYPES, 'tsconfig.json'),
    readme: 'none',
    customFooterHtml: 'Every layer also has the members of <code>nn.Module</code>, which are listed only there.',
    disableSources: true,
    excludeProtected: true,
    excludeExternals: true,
    skipErrorChecking: true,
    validation: { notDocumented: true, notExported: false, invalidLink: true },
    requiredToBeDocumented: [
      'Namespace',
      'Variable',
      'Function',
      'Class',
      'Interface',
      'TypeAlias',
      'Method',
      'Property',
      'Accessor',
    ],
  },
  [new TSConfigReader()],
);

// Every layer would otherwise repeat all of Module.
application.converter.on(Converter.EVENT_RESOLVE_END, ({ project }) => {
  for (const member of project.getReflectionsByKind(ReflectionKind.SomeMember)) {
    const is_from_module = project.getSymbolIdFromReflection(member)?.qualifiedName.startsWith('Module.');
    if (is_from_module && member.parent?.name !== 'Module') project.removeReflection(member);
  }
});

const project = await application.convert();
if (project) {
  application.validate(project);
  await application.generateDocs(project, OUTPUT);
}
process.exitCode = Number(application.logger.hasErrors() || application.logger.hasWarnings());
