package dev.berth.core.starts;

import dev.berth.core.decision.Party;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * When one waiting pod should start, or why that cannot be said.
 *
 * @param waitsFor the pod whose going lets it start, or one in its way that has no end. It may be
 *     of any namespace
 * @param words a sentence, with {@code %s} in the place of {@code waitsFor} if there is one
 */
public record Expectation(@Nullable Instant start, @Nullable Party waitsFor, String words) {
  /** The kind of a party whose pod has yet to be created. It has the name of its workload. */
  public static final String WORKLOAD = "workload";

  public static Expectation unknown(String sentence) {
    return new Expectation(null, null, sentence);
  }

  /** {@code naming} gives a party's name as the reader may see it. */
  public String sentence(Function<Party, String> naming) {
    if (waitsFor == null) {
      return words;
    }
    return words.formatted(
        (waitsFor.kind().equals(WORKLOAD) ? "a later pod of " : "pod ")
            + naming.apply(waitsFor)
            + (waitsFor.queue().isEmpty() ? "" : " in queue " + waitsFor.queue()));
  }
}
