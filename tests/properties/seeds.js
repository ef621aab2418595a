// Seeded randomness for the property tests. In Node, TORCHLET_SEEDS=5 tries five times as many seeds.
import * as torch from 'torchlet';

const SEEDS_FACTOR = Number(globalThis.process?.env?.TORCHLET_SEEDS ?? 1);

class Random {
  /** What has been done, for the report of a failure. */
  log = [];

  constructor(seed) {
    this.state = BigInt(seed);
  }

  /** From `least` to `most`, both included. Knuth's 64-bit congruential generator, whose high bits are the good ones. */
  int(least, most) {
    this.state = BigInt.asUintN(64, this.state * 6364136223846793005n + 1442695040888963407n);
    return least + (Number(this.state >> 33n) % (most - least + 1));
  }

  chance = (percent) => this.int(1, 100) <= percent;
  pick = (items) => items[this.int(0, items.length - 1)];
  list = (length, make) => Array.from({ length }, (_, at) => make(at));

  shuffle(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.int(0, rest.length - 1), 1)[0]);
  }

  /** Runs one of an object's functions, and logs its name. */
  run_one(actions, ...args) {
    const name = this.pick(Object.keys(actions));
    this.log.push(name);
    return actions[name](...args);
  }
}

export function for_each_seed(count, check) {
  for (let seed = 1; seed <= count * SEEDS_FACTOR; seed += 1) {
    const random = new Random(seed);
    torch.manual_seed(seed);
    try {
      check(random);
    } catch (error) {
      error.message = `seed ${seed}, after ${random.log.join(', ')}: ${error.message}`;
      throw error;
    }
  }
}
