package dev.berth.core.model.devices;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One capacity of a device, and how it is shared out.
 *
 * @param byDefault what a request that does not name it takes
 * @param least what a smaller request is raised to
 * @param step a request is rounded up to {@code least} and a multiple of this; 0 for any amount
 * @param sizes the only amounts that may be taken, smallest first; empty for any
 */
public record Capacity(
    long total, long byDefault, long least, long most, long step, List<Long> sizes) {
  /** With no request policy. */
  public static Capacity of(long total) {
    return new Capacity(total, total, 0, total, 0, List.of());
  }

  /** What a request takes; null if its policy allows no such amount. */
  public @Nullable Long takenBy(@Nullable Long asked) {
    if (asked == null) {
      return byDefault;
    }
    if (!sizes.isEmpty()) {
      return sizes.stream().filter(size -> size >= asked).findFirst().orElse(null);
    }
    long above = Math.max(0, asked - least);
    long taken = least + (step == 0 ? above : (above + step - 1) / step * step);
    return taken <= most ? taken : null;
  }
}
