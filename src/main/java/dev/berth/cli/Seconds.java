package dev.berth.cli;

import dev.berth.core.model.keys.Durations;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a number of seconds, or a duration such as {@code 30m} or {@code 1d}. */
final class Seconds implements ITypeConverter<Integer> {
  @Override
  public Integer convert(String text) {
    try {
      Duration duration = text.matches("[-+]?[0-9]+") ? null : Durations.parse("it", text);
      if (duration == null) {
        return Integer.valueOf(text);
      }
      if (duration.toNanosPart() == 0) {
        return Math.toIntExact(duration.toSeconds());
      }
    } catch (IllegalArgumentException | ArithmeticException unreadable) {
      // Reported below, like a fraction of a second.
    }
    throw new TypeConversionException(
        "'%s' is not a whole number of seconds, such as 90, 30m or 1d".formatted(text));
  }
}
