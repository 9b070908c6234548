package dev.berth.kube.devices;

import com.google.common.base.Ascii;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.rules.Verdict;
import dev.cel.common.CelException;
import java.lang.ref.SoftReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A selector, which is compiled at its first test. A tenant can make thousands of long ones, so the
 * garbage collector may take the program away again.
 */
public final class CelSelector implements DeviceSelector {
  /** The largest capacity, in thousandths: 32Ti. 250 such amounts still add up in a long. */
  public static final long MOST_CAPACITY = (1L << 45) * 1000;

  private static final int LONGEST_CAUSE = 120;
  private static final Interner<CelSelector> ALL = Interners.newWeakInterner();

  private final String expression;
  private volatile @Nullable SoftReference<Compiled> compiled;
  private volatile @Nullable String doubt;

  private CelSelector(String expression) {
    this.expression = expression;
  }

  public static CelSelector of(String expression) {
    return ALL.intern(new CelSelector(expression));
  }

  /** Loads the library, which takes most of a second. Otherwise the first test does. */
  public static void prepare() {
    Objects.requireNonNull(Environment.RUNTIME);
  }

  @Override
  public Match test(Device device) {
    Meter meter = new Meter();
    if (doubt == null) {
      try {
        Object result = program(meter).run(device, meter);
        return result instanceof Boolean matches
            ? new Match(matches ? Verdict.MATCHES : Verdict.DIFFERS, "", meter.steps())
            : new Match(Verdict.FAILS, "its result is neither true nor false", meter.steps());
      } catch (CelException failure) {
        return new Match(Verdict.FAILS, causeOf(failure), meter.steps());
      } catch (Undecided | RuntimeException | StackOverflowError limit) {
        giveUp(limit);
      }
    }
    return new Match(Verdict.UNKNOWN, Objects.requireNonNull(doubt), meter.steps());
  }

  /** Compiles it now, and returns the steps that this took. {@link #doubt} has the outcome. */
  public long compile() {
    Meter meter = new Meter();
    try {
      if (doubt == null) {
        program(meter);
      }
    } catch (Undecided | RuntimeException | StackOverflowError limit) {
      giveUp(limit);
    }
    return meter.steps();
  }

  /** With no lock: the planner must not wait for a what-if, and compiling twice does no harm. */
  private Compiled program(Meter meter) {
    SoftReference<Compiled> kept = compiled;
    Compiled program = kept == null ? null : kept.get();
    if (program == null) {
      program = Compiled.of(expression, meter);
      compiled = new SoftReference<>(program);
    }
    return program;
  }

  private void giveUp(Throwable limit) {
    doubt = limit instanceof StackOverflowError ? "it is nested too deeply" : causeOf(limit);
    compiled = null;
  }

  private static String causeOf(Throwable failure) {
    String cause = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return Ascii.truncate(
        cause
            .replaceFirst("^evaluation error[^ ]*( at \\S+)? ", "")
            .replaceAll("[\\s\\p{Cc}]+", " "),
        LONGEST_CAUSE,
        "...");
  }

  @Override
  public @Nullable String doubt() {
    return doubt;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CelSelector selector && expression.equals(selector.expression);
  }

  @Override
  public int hashCode() {
    return expression.hashCode();
  }

  @Override
  public String toString() {
    return expression;
  }
}
