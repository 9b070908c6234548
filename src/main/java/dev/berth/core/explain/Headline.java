package dev.berth.core.explain;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Why;
import dev.berth.core.eviction.Ask;
import dev.berth.core.queue.Oversubscription;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cause of a wait in one line: what decides, and no more. */
final class Headline {
  private Headline() {}

  /** {@code room} is null if the nodes were not surveyed. */
  static String of(Ask ask, Refusal refusal, String detail, @Nullable Room room) {
    Reason reason = refusal.reason();
    String lack = room == null ? null : room.headline();
    Stream<String> ofRoom =
        lack == null
            ? Stream.empty()
            : switch (reason) {
              case TOO_BIG, NO_MATCHING_NODE -> Stream.of(lack);
              case NEVER_EVICTS ->
                  Stream.of(
                      lack + " It evicts nothing, since its preemptionPolicy is Never.", lack);
              case EVICTION_OFF ->
                  Stream.of(lack + " Berth evicts nothing, since eviction is not enforced.", lack);
              case NO_ROOM ->
                  Stream.of(
                          oversubscription(ask).stream(),
                          cap(ask).map(cap -> lack + cap).stream(),
                          Stream.of(lack))
                      .flatMap(it -> it);
              default -> Stream.empty();
            };
    String whole = "It waits because " + new Refusal(reason, detail).message() + ".";
    return Stream.concat(ofRoom, Stream.of(whole, "Waiting: " + detail + "."))
        .filter(line -> line.length() <= Why.LONGEST_CAUSE)
        .findFirst()
        .orElse(whole);
  }

  private static Optional<String> oversubscription(Ask ask) {
    return overpromised(ask)
        .map(sentence -> "Waiting inside its guarantee, because " + sentence + ".");
  }

  /** For an entitled unit: that more is guaranteed than there is, of something that it asks for. */
  static Optional<String> overpromised(Ask ask) {
    if (!ask.unit().isEntitled()) {
      return Optional.empty();
    }
    return Oversubscription.of(ask.queues(), ask.unit().account(), Unit.requestsOf(ask.pods()));
  }

  /** A sentence after a space, if the pod asks for a higher priority than it has. */
  static Optional<String> cap(Ask ask) {
    Pod pod = ask.pods().get(0);
    Integer asked = pod.options().priority();
    return asked == null || asked <= pod.priority()
        ? Optional.empty()
        : Optional.of(
            " Its priority of %d is capped at %d by the maxPriority of queue %s."
                .formatted(asked, pod.priority(), pod.account().name()));
  }
}
