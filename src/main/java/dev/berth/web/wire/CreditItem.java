package dev.berth.web.wire;

import dev.berth.core.queue.Credit;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** How a queue stands among its siblings under the order History. */
public record CreditItem(
    @Schema(
            description =
                "How much less it has borrowed lately than the sibling that is last in line, as a"
                    + " time with the whole partition, for each unit of weight. The most goes"
                    + " first")
        long seconds,
    @Schema(description = "Its guarantee, as a multiple of the smallest among its siblings")
        double weight,
    @Schema(description = "The share of the partition, from 0 to 1, that it has borrowed lately")
        double borrowedLately) {

  public static @Nullable CreditItem of(@Nullable Credit credit) {
    return credit == null
        ? null
        : new CreditItem(
            credit.time().toSeconds(),
            Math.rint(credit.weight() * 1e3) / 1e3,
            Math.rint(credit.borrowed() * 1e6) / 1e6);
  }
}
