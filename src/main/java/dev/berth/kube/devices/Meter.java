package dev.berth.kube.devices;

import dev.cel.common.values.CelByteString;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** Counts the work of one test, in steps of about 100 ns, and stops an evaluation at its bound. */
final class Meter {
  private static final long MOST_STEPS = 50_000;

  private static final long PER_TEST = 5;
  private static final long PER_NODE = 3;
  private static final long PER_FAILURE = 300;
  private static final int CHARACTERS_PER_STEP = 16;

  private long evaluating = PER_TEST;

  /** The limits on an expression's size bound this. */
  private long compiling;

  long steps() {
    return evaluating + compiling;
  }

  void addParsing(int characters) {
    compiling += 8_000 + 2L * characters;
  }

  /** The checker copies what it has inferred so far at each call. */
  void addChecking(int nodes) {
    compiling += 100L * nodes + (long) nodes * nodes / 20;
  }

  void addFailures(int count) {
    add(count * PER_FAILURE);
  }

  /** Whatever is done with a value next may walk all of it. */
  void addValue(Object value) {
    add(PER_NODE + sizeOf(value));
  }

  void add(long steps) {
    if (steps > MOST_STEPS - evaluating) {
      evaluating = MOST_STEPS;
      throw tooCostly();
    }
    evaluating += steps;
  }

  static Undecided tooCostly() {
    return new Undecided("it takes more work than Berth allows for one device");
  }

  /** The steps for a walk through it. A list can hold one list many times, so this stops early. */
  static long sizeOf(Object value) {
    if (value instanceof String text) {
      return text.length() / CHARACTERS_PER_STEP;
    } else if (value instanceof CelByteString bytes) {
      return bytes.size() / CHARACTERS_PER_STEP;
    } else if (value instanceof Semver version) {
      return sizeOf(version.toString());
    } else if (value instanceof Optional<?> optional) {
      return optional.map(Meter::sizeOf).orElse(0L);
    } else if (value instanceof DeviceValue) {
      // A walk would make its maps. It is small, and only == can walk it.
      return 3;
    } else if (value instanceof Map<?, ?> map) {
      return sizeOf(map.keySet()) + sizeOf(map.values());
    }
    long size = 0;
    if (value instanceof Collection<?> items) {
      for (Object item : items) {
        size += 1 + sizeOf(item);
        if (size > MOST_STEPS) {
          break;
        }
      }
    }
    return size;
  }
}
