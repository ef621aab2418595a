// The Options classes. C++ has each one's field list, and checks every value.
import { as_options } from './callable.js';
import * as host from './generated/host.js';
import { define_method } from './members.js';
import type { Module } from './module.js';

type Fields = Record<string, unknown>;

/** The values by their Python names, or the module that has them. */
type Source = { values: Fields } | { module: Module; accessor: string };

export interface OptionsClass {
  new (...args: unknown[]): Options;
  prototype: Options;
  /** The fields' Python names. */
  fields: string[];
}

export class Options {
  /** @internal */
  declare _source: Source;

  /** @internal */
  _read(): Fields {
    const source = this._source;
    return 'values' in source ? source.values : host._get_options(source.module, source.accessor);
  }

  /** @internal */
  _copy(): Options {
    return options_from(this.constructor as OptionsClass, { values: this._read() });
  }
}

export function options_from(options_class: OptionsClass, source: Source): Options {
  return Object.assign(Object.create(options_class.prototype) as Options, { _source: source });
}

/** @param field_list Each field's Python name, then a colon and its C++ name if that differs. */
export function define_options(kind: number, name: string, field_list: string): unknown {
  const make = (args: unknown[]): Source => ({
    values: host._make_options(kind, as_options(options_class, args)),
  });
  const options_class = class extends Options {
    static fields: string[] = [];

    constructor(...args: unknown[]) {
      super();
      this._source = make(args);
    }
  };

  for (const names of field_list.split(' ').filter(Boolean)) {
    const [field, accessor = field] = names.split(':') as [string, string?];
    options_class.fields.push(field);
    function get_or_set(this: Options, ...value: unknown[]): unknown {
      if (value.length === 0) {
        const current = this._read()[field];
        return Array.isArray(current) ? current.slice() : current;
      }
      if (value.length > 1 || value[0] === undefined) throw new TypeError(`${name}: ${accessor} takes one value`);
      const source = this._source;
      if ('values' in source) this._source = make([{ ...source.values, [field]: value[0] }]);
      else
        host._set_options(
          source.module,
          source.accessor,
          as_options(options_class, [{ [field]: value[0] }])[0] as Fields,
        );
      return this;
    }
    define_method(options_class.prototype, accessor, get_or_set);
  }
  return Object.defineProperty(options_class, 'name', { value: name });
}
