package dev.berth.core.remedy;

import dev.berth.core.model.Keys;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.state.Lifetimes;
import java.time.Duration;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** For a pod that declares more time than its queue allows. */
record RuntimeChanges(Wait of) {
  /** Its owner can declare less, and an operator can allow more. */
  Stream<Ladder> fitIntoTheLimit() {
    Duration limit = of.queue().maxRuntime();
    if (limit == null) {
      return Stream.empty();
    }
    Duration longest =
        of.ask().pods().stream()
            .map(Lifetimes::runtimeOf)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(limit);
    Change declareLess =
        new PodChanges(of)
            .set(Keys.EXPECTED_RUNTIME, Durations.withDays(limit), ", if it can be done by then");
    return Stream.concat(
        Stream.of(Ladder.of(declareLess)),
        of.declaring(of.queue(), spec -> spec.options().limits().maxRuntime() != null).stream()
            .map(level -> Ladder.of(raise(level.name(), longest))));
  }

  private Change raise(String queue, Duration wanted) {
    Duration limit = Duration.ofSeconds(wanted.plusNanos(999_999_999).toSeconds());
    String text = Durations.withDays(limit);
    return new Patches(of)
        .ofQueue(
            "raise limits.maxRuntime of queue %s to %s".formatted(queue, text),
            queue,
            "limits.maxRuntime",
            Kubectl.string(text),
            LimitChanges.limits(old -> old.withMaxRuntime(limit)));
  }
}
