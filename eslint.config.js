import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['build/', 'dist/', 'web/generated/'] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ['**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['web/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // A class takes its generated methods from an interface of the same name.
      '@typescript-eslint/no-unsafe-declaration-merging': 'off',
      // The enums name the integers that C++ sends.
      '@typescript-eslint/no-unsafe-enum-comparison': 'off',
    },
  },
);
