package dev.berth.core.explain;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Why;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.queue.Oversubscription;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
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
              case VOLUME_UNKNOWN, DEVICE_UNKNOWN -> {
                String doubt = "Berth evicts nothing for it, since " + refusal.detail() + ".";
                yield Stream.of(lack + " " + doubt, doubt);
              }
              case NO_ROOM ->
                  Stream.of(
                          brokenGang(ask).stream(),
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

  /** For a gang that has lost members. */
  private static Optional<String> brokenGang(Ask ask) {
    List<Pod> running = ask.unit().podsWhere(Pod::isStaying);
    if (running.isEmpty() || !ask.state().policy().enforces()) {
      return Optional.empty();
    }
    String level = running.get(0).options().within();
    Node node = running.get(0).node();
    String where =
        level == null || node == null || !node.isKnown()
            ? ""
            : " in %s %s".formatted(level, Within.nameOfDomain(node, level));
    return Optional.of(
        "Its gang lacks %s, for which there is no room%s. After gangTimeout (%s), Berth evicts the rest, and the gang starts again as a whole."
            .formatted(
                Figures.counted(ask.pods().size(), "pod"),
                where,
                Durations.format(ask.state().policy().gangTimeout())));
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
